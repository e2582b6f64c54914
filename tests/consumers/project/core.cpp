#include <graft/graft.hpp>
#include <graft/tree/views.hpp>

using namespace graft;
using captures::x;

struct Param : Kind<"param", Pinned> {};
struct Neg : Kind<"neg", Operands<1>, Pure> {};

int main() {
    SymbolTree<Dialect<Param, Neg>> tree;
    if (!tree.add<Neg>(tree.add<Neg>(tree.add<Neg>(tree.add<Param>())))) return 1;
    if (!rewrite(tree, rules(rule<"twice">(op<Neg>(op<Neg>(x))).to(x)))) return 1;
    return ranges::distance(views::nodes_of<Neg>(tree)) == 1 ? 0 : 1;
}
