#include <fixtures/catch.hpp>
#include <graft/frameworks/mindspore.hpp>
#include <graft/frameworks/torch.hpp>
#include <graft/python/resolver/static_resolver.hpp>
#include <graft/python/syntax/parse.hpp>

using namespace graft;
using namespace graft::py;

namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

/// What the first of some files sees. Each of them imports `torch` and `nn`.
class Seen {
public:
    explicit Seen(const Files& files) {
        Summaries summaries;
        for (const auto& [path, text] : files) {
            const Source& source = sources_[path] = ok(parse("import torch\nfrom torch import nn\n" + text + "\n"));
            summaries.push_back(std::make_shared<const Summary>(Survey{source, path}.run()));
        }
        resolver_.learn(summaries);
        first_ = &sources_[files[0].first];
        names_ = resolver_.names(*first_, files[0].first);
    }

    /// A dotted name, in which `self` is that of the class `Net`.
    const Meaning* operator[](std::string_view dotted) const {
        const auto parts = split(dotted, '.');
        const Meaning* meaning = parts[0] == "self"
                                     ? names_->self(static_cast<std::uint32_t>(first_->text->find("class Net")))
                                     : names_->global(parts[0]);
        for (const std::string_view part : std::span{parts}.subspan(1))
            meaning = meaning != nullptr ? names_->member(*meaning, part) : nullptr;
        return meaning;
    }

    [[nodiscard]] std::string line_at(Meaning::Site site) const {
        const std::string& text = *sources_.at(std::string{site.file}).text;
        return concat(site.file, ": ", text.substr(site.offset, text.find('\n', site.offset) - site.offset));
    }

private:
    std::map<std::string, Source> sources_;
    StaticResolver<Torch, MindSpore> resolver_;
    const Source* first_;
    std::shared_ptr<Names> names_;
};

std::string show(const Meaning* meaning) {
    if (meaning != nullptr && !meaning->literal.empty()) return meaning->literal;
    if (meaning == nullptr || meaning->is == Meaning::Is::unknown) return "?";
    if (meaning->is != Meaning::Is::instance) return meaning->path;
    std::string text = concat(last_part(meaning->path), meaning->container != Meaning::Container::none ? '[' : '(');
    if (meaning->container == Meaning::Container::none) {
        for (const auto& [keyword, literal] : meaning->arguments) text += concat(keyword, '=', literal, ';');
        return text + ')';
    }
    if (!meaning->children) return text + "...]";
    for (const auto& [name, child] : *meaning->children) text += concat(name, ':', show(child), ';');
    return text + ']';
}

std::string global(std::string_view dotted, const Files& files) { return show(Seen{files}[dotted]); }

std::string net(std::string_view init, std::string_view after = {}) {
    return concat("class Net(nn.Module):\n def __init__(self, given):\n  ", init, '\n', after);
}

/// `self.f` of a network with this `__init__` and this text after it, next to another file.
std::string field(std::string_view init, std::string_view after = {}, const std::string& other = {}) {
    return show(Seen{{{"/p/net.py", net(init, after)}, {"/p/other.py", other}}}["self.f"]);
}

constexpr std::string_view sigmoid = "self.f = nn.Sigmoid()";
constexpr std::string_view sequence = "self.f = nn.Sequential(nn.ReLU(), nn.Tanh())";

}  // namespace

TEST_CASE("imports are followed through aliases, packages and re-exports") {
    CHECK(global("s", {{"/p/a.py", "import torch as t\ns = t.sigmoid"}}) == "torch.sigmoid");
    CHECK(global("F.silu", {{"/p/a.py", "import torch.nn.functional as F"}}) == "torch.nn.functional.silu");
    const Files package{{"/p/__init__.py", "from .ops import gate as act\nfrom . import ops"},
                        {"/p/ops.py", "from torch import sigmoid as gate"},
                        {"/p/sub/__init__.py", ""}};
    const std::string import =
        GENERATE("from .. import act", "from ..ops import gate as act", "from p import act",
                 "import p.ops\nact = p.ops.gate", "from .. import ops\nact = ops.gate", "from p import *");
    Files files = package;
    files.insert(files.begin(), {"/p/sub/a.py", import});
    CHECK(global("act", files) == "torch.sigmoid");
}

TEST_CASE("a global that may be something else is unknown") {
    const std::string text = GENERATE("if c: s = torch.tanh", "def f():\n global s\n s = 1", "for s in x: pass",
                                      "del s", "from elsewhere import *", "globals()['s'] = f", "globals().update(d)",
                                      "with f() as s: pass", "def s(): pass", "[(s := f) for _ in x]");
    CAPTURE(text);
    CHECK(global("s", {{"/p/a.py", "from torch import sigmoid as s\n" + text}}) == "?");
    CHECK(global("s", {{"/p/a.py", "from torch import sigmoid as s"}, {"/p/b.py", "import a\na.s = f"}}) == "?");
}

TEST_CASE("a package's name hides its module of that name") {
    CHECK(global("act", {{"/a.py", "from p import act"}, {"/p/__init__.py", "act = make()"}, {"/p/act.py", ""}}) ==
          "?");
}

TEST_CASE("a patch in any file makes a function unknown") {
    const std::string patch =
        GENERATE("torch.sigmoid = f", "import torch as t\nt.sigmoid = f", "setattr(torch, 'sigmoid', f)",
                 "setattr(torch, name, f)", "def p():\n import torch as t\n t.sigmoid = f",
                 "def p():\n t = torch\n t.sigmoid = f", "def p(m):\n m.setattr(torch, 'sigmoid', f)",
                 "torch.__dict__['sigmoid'] = f", "vars(torch).update(d)");
    CAPTURE(patch);
    CHECK(global("torch.sigmoid", {{"/p/a.py", ""}, {"/p/b.py", patch}}) == "?");
    CHECK(global("torch.sigmoid", {{"/p/a.py", ""}, {"/p/b.py", "nn.sigmoid = f"}}) == "torch.sigmoid");
}

TEST_CASE("cycles end as unknown") {
    CHECK(global("x", {{"/p/a.py", "from b import x"}, {"/p/b.py", "from a import x"}}) == "?");
    CHECK(global("x", {{"/p/a.py", "from b import *"}, {"/p/b.py", "from a import *"}}) == "?");
    CHECK(field("self.f = make()", "def make(): return again()\ndef again(): return make()") == "?");
    CHECK(field("a = b\n  b = a\n  self.f = a") == "?");
    CHECK(global("self.g", {{"/p/a.py", "class Net(B): pass\nclass B(Net): pass"}}) == "?");
    std::string chain = "a0 = torch.sigmoid\n";
    for (int index = 1; index <= 5000; ++index) chain += concat('a', index, " = a", index - 1, '\n');
    CHECK(global("a5000", {{"/p/a.py", chain}}) == "?");
}

TEST_CASE("a field has its class and its constructor's arguments") {
    CHECK(field("self.f = nn.Conv2d(given, 8, (3, 3), padding='same', bias=False)") ==
          "Conv2d(=;=8;=(3, 3);padding='same';bias=False;)");
    CHECK(field("self.f = nn.Conv2d(**given)") == "Conv2d(*=;)");
    CHECK(field("self.f: nn.Module = nn.PixelShuffle(2)") == "PixelShuffle(=2;)");
    CHECK(field("self.add_module('f', nn.Sigmoid())") == "Sigmoid()");
    CHECK(field("act = nn.Sigmoid()\n  self.f = act") == "Sigmoid()");
    CHECK(field("import mindspore.ops as P\n  self.f = P.Sigmoid()") == "Sigmoid()");
    CHECK(field("if given: self.f = nn.ReLU(True)\n  else: self.f = nn.ReLU(False)") == "ReLU(=;)");
    CHECK(field("self.f = given") == "?");
    CHECK(field("self.f = given or nn.Sigmoid()") == "?");
    CHECK(field("nn = given\n  self.f = nn.Sigmoid()") == "?");
    CHECK(field("if given: given = nn.Sigmoid()\n  self.f = given") == "?");
    CHECK(field("def inner():\n   act = nn.Sigmoid()\n  self.f = act") == "?");
}

TEST_CASE("a field is inherited across files") {
    const std::string base = "class Base(nn.Module):\n def __init__(self): self.f = nn.Sigmoid()";
    CHECK(global("self.f", {{"/p/a.py", "from b import Base as B\nclass Net(B): pass"}, {"/p/b.py", base}}) ==
          "Sigmoid()");
    CHECK(global("self.f", {{"/p/a.py", base + "\nclass Net(Base, Unseen): pass"}}) == "?");
    CHECK(global("self.f", {{"/p/a.py", base + "\nclass Net(Base, nn.TransformerEncoderLayer): pass"}}) == "?");
    CHECK(field(sigmoid, "", "from net import Net\nclass Sub(Net):\n def m(self): self.g = 1") == "Sigmoid()");
    CHECK(field(sigmoid, "", "class Net(nn.Module): pass\nclass Sub(Net):\n def m(self): self.f = 1") == "Sigmoid()");
}

TEST_CASE("a field that its own file can change is unknown") {
    const std::string after = GENERATE(
        " def m(self): self.f = nn.Tanh()", " def m(this): del this.f", " def m(self, n): setattr(self, n, 1)",
        " def m(self): self.__dict__.update(d)", " def m(self): vars(self)['f'] = 1", " def m(self): self.f, y = g()",
        " def m(self):\n  def inner(): self.f = 1", " def m(self): self.f.register_forward_hook(h)",
        " def m(self):\n  for m in self.modules(): m.register_forward_hook(h)", " def m(self): self.f.forward = g",
        " def m(self):\n  a = self.f\n  a.forward = g", " def __getattribute__(self, n): pass",
        " @property\n def f(self): pass", " def m(self): self.__class__ = Other", "def swap(m, n): setattr(m, n, 1)",
        "def swap(m): m._modules['f'] = 1");
    CAPTURE(after);
    CHECK(field(sigmoid, after) == "?");
}

TEST_CASE("a field that another file can change is unknown") {
    const std::string other =
        GENERATE("from net import Net as N\nclass Sub(N):\n def m(self): self.f = nn.Tanh()",
                 "import net\nclass Sub(net.Net):\n f = 1",
                 "def make():\n from net import Net as N\n class Sub(N):\n  def m(self): self.f = 1",
                 "from net import Net\nclass Mix:\n def m(self): self.f = 1\nclass Sub(Mix, Net): pass",
                 "from net import Net\nclass Sub(Net, metaclass=M): pass", "def swap(m): m.f = nn.Tanh()",
                 "setattr(m, 'f', 1)", "from net import Net\ndef g(n):\n m = Net()\n setattr(m, n, 1)",
                 "m.f.register_forward_hook(h)", "nn.Sigmoid.forward = g");
    CAPTURE(other);
    CHECK(field(sigmoid, "", other) == "?");
    CHECK(field("self.f = nn.ReLU()", "", "for m in net.modules(): m.inplace = True") == "?");
}

TEST_CASE("a change at the far end of a long line of subclasses is not missed") {
    std::string line = "class C0(Net): pass\n";
    for (int index = 1; index <= 600; ++index) line += concat("class C", index, "(C", index - 1, "): pass\n");
    CHECK(field(sigmoid, line + "class Last(C600):\n f = 1") == "?");
}

TEST_CASE("a data class's fields are its arguments") {
    CHECK(global("self.f", {{"/p/a.py", "class Net:\n f = nn.Sigmoid()"}}) == "Sigmoid()");
    CHECK(global("self.f", {{"/p/a.py", "from typing import NamedTuple\nclass Net(NamedTuple):\n f: float = 2.0"}}) ==
          "?");
}

TEST_CASE("a factory that returns one class is followed") {
    CHECK(field("self.f = make(given)", "def make(n): return nn.Conv2d(n, 3)") == "Conv2d(=;=3;)");
    CHECK(field("self.f = other.make()", "import other",
                "def make():\n a = inner()\n return a\ndef inner(): return nn.Tanh()") == "Tanh()");
    CHECK(field("self.f = self.make()", " def make(self): return nn.Tanh()") == "Tanh()");
    CHECK(field("self.f = self.make()",
                " def make(self): return nn.Tanh()\nclass Sub(Net):\n def make(self): return nn.ReLU()") == "?");
    CHECK(field("self.f = make()", "def make():\n if c: return nn.ReLU(True)\n return nn.ReLU()") == "ReLU(*=;)");
    const std::string factory =
        GENERATE("def make():\n if c: return nn.ReLU()\n return nn.Tanh()", "def make(nn): return nn.Tanh()",
                 "@wrap\ndef make(): return nn.Tanh()", "async def make(): return nn.Tanh()",
                 "def make():\n yield\n return nn.Tanh()", "def make(c=nn.Tanh): return c()");
    CHECK(field("self.f = make()", factory) == "?");
}

TEST_CASE("a number is constant where nothing can change it") {
    CHECK(field("self.f = -0.5") == "-0.5");
    CHECK(field("self.f = HALF", "HALF = 0.5") == "0.5");
    CHECK(field("self.f = HALF", "HALF = 0.5", "import net\nnet.HALF = 1") == "?");
    CHECK(field("self.f = HALF", "HALF = None\nif c: HALF = 0.5") == "?");
    CHECK(field("self.f = 1", " def m(self): self.f += 1") == "?");
    CHECK(field("self.f = 1", " def m(self): self.f = 1.0") == "?");
    CHECK(field("self.f = 1", "", "m.f = 2") == "?");
}

TEST_CASE("a container has its children") {
    CHECK(field(sequence, " def m(self, x):\n  for f in self.f: x = self.f[0](self.f(x)) + len(self.f)") ==
          "Sequential[0:ReLU();1:Tanh();]");
    CHECK(field("self.f = nn.ModuleList([given, nn.Sequential(nn.Tanh())])") ==
          "ModuleList[0:?;1:Sequential[0:Tanh();];]");
    CHECK(field("self.f = nn.ModuleDict({'a': nn.Tanh()})") == "ModuleDict[a:Tanh();]");
    CHECK(field("self.f = nn.Sequential(OrderedDict([('a', nn.Tanh())]))") == "Sequential[a:Tanh();]");
    CHECK(field("self.f = N.SequentialCell([N.Sigmoid()])", "import mindspore.nn as N") ==
          "SequentialCell[0:Sigmoid();]");
    CHECK(field("self.f = S(nn.Tanh())", "class S(nn.Sequential): pass") == "S[0:Tanh();]");
    CHECK(field("self.f = S(nn.Tanh())", "class S(nn.Sequential):\n def __init__(self, a): pass") == "S[...]");
    CHECK(field("self.f = S(nn.Tanh())", "class S(nn.Sequential):\n def forward(self, x): pass") == "S(=;)");
    CHECK(field("self.f = nn.ModuleList(nn.Sequential(nn.Tanh()))") == "ModuleList[...]");
}

TEST_CASE("children that may change are unknown") {
    const std::string init =
        GENERATE("self.f = nn.Sequential(nn.Tanh(), *given)", "self.f = nn.Sequential(make())",
                 "self.f = s = nn.Sequential(nn.Tanh())", "s = nn.Sequential(nn.Tanh())\n  g(s)\n  self.f = s",
                 "self.f = nn.Sequential(OrderedDict([('a', nn.Tanh()), ('a', nn.ReLU())]))");
    CHECK(field(init) == "Sequential[...]");
}

TEST_CASE("a container that code can change has unknown children") {
    for (const char* use : {"self.f.insert(0, x)", "self.f[0] = x", "del self.f[0]", "swap(self.f)", "return self.f",
                            "self.f[0].register_forward_hook(x)", "self.f[0].append(x)", "[self.f][0].pop(0)"}) {
        CAPTURE(use);
        CHECK(field(sequence, concat(" def m(self, x): ", use)) == "Sequential[...]");
    }
    for (const char* other : {"m.f[0] = x", "m.f.insert(0, x)", "def g(m):\n s = m.f\n s[0] = x", "m.f[0].p = 1"})
        CHECK(field(sequence, "", other) == "Sequential[...]");
}

TEST_CASE("a user's network says where its class, its entry and its construction are") {
    const Seen seen{
        {{"/p/net.py", "from other import *\n" + net("self.f = Block(3)\n  self.g = make()\n  self.h = Plain()")},
         {"/p/other.py",
          "class Base(nn.Module):\n def forward(self, x): pass\n"
          "class Block(Base):\n def __init__(self, n): self.act = nn.Tanh()\n"
          "class Plain:\n def forward(self): pass\n"
          "def make(): return Block(4)"}}};
    const Meaning& block = *seen["self.f"];
    CHECK(seen.line_at(block.definition.value()) == "/p/other.py: class Block(Base):");
    CHECK(seen.line_at(block.entry.value()) == "/p/other.py: def forward(self, x): pass");
    CHECK(seen.line_at(block.construction.value()) == "/p/net.py: Block(3)");
    CHECK(show(seen["self.f.act"]) == "Tanh()");
    CHECK(seen["self.g"]->entry == block.entry);
    CHECK_FALSE(seen["self.g"]->construction);
    CHECK_FALSE(seen["self.h"]->entry);
}
