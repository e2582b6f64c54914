#include <graft/frameworks/mindspore.hpp>
#include <graft/frameworks/torch.hpp>
#include <graft/live/bindings.hpp>

void bind_live(nanobind::module_ part) { graft::live::bind_networks<graft::Torch, graft::MindSpore>(std::move(part)); }
