#include <fixtures/pointer_tree.hpp>
#include <fixtures/toy.hpp>
#include <graft/io/dot_emitter.hpp>
#include <graft/io/table_emitter.hpp>

using namespace toy;

TEMPLATE_TEST_CASE("any tree has a table and a picture", "", SymbolTree<Toy>, PointerTree<Toy>) {
    const auto tree = parse<TestType>("t = tick a; u = mul t a; out u");
    CHECK(ok(TableEmitter<>{}.emit(tree)) ==
          "node  kind  label  operands  users  effects\n"
          "%0    in                     %1 %2\n"
          "%1    tick         %0        %2     reads writes\n"
          "%2    mul          %1 %0     %3\n"
          "%3    out          %2\n");
    const std::string picture = ok(DotEmitter<>{}.emit(tree));
    CHECK(picture.find(R"("%1" [label="tick", fillcolor=bisque];)") != std::string::npos);
    CHECK(picture.find(R"("%0" -> "%2" [label=" 1" ];)") != std::string::npos);
}

TEST_CASE("a label is one line of UTF-8, whatever bytes it had") {
    using namespace std::string_view_literals;
    CHECK(printable("a\0\x1b\xff\xc3(\xc2\x85\xed\xa0\x80\xc0\x80"sv) ==
          R"(a\x00\x1b\xff\xc3(\xc2\x85\xed\xa0\x80\xc0\x80)");
    CHECK(printable("é中😀") == "é中😀");
    CHECK(printable("é中😀", 3) == "é中...");
}

TEST_CASE("further results, empty blocks and names are shown, and a name stays text") {
    SymbolTree<Toy> tree;
    const Handle halves = ok(tree.add<Split>(tree.add<In>()));
    tree.annotate(halves.id).name = "a\"\\N&\n";
    const Handle loop = ok(tree.add<Loop>());
    ok(tree.add_block(loop));
    ok(tree.add_in(tree.add_block(loop), F{}, tree.output(halves, 1)));

    CHECK(ok(TableEmitter<>{}.emit(tree)) ==
          "node  kind        label    operands  users  effects\n"
          "%0    in                             %1\n"
          "%1    split       a\"\\N&\\n  %0        %3\n"
          "%2    loop\n"
          "        block 0:\n"
          "        block 1:\n"
          "%3      f                  %1.1\n");
    const std::string picture = ok(DotEmitter<>{}.emit(tree));
    CHECK(picture.find(R"([label="split a\"\\N&amp;\\n"])") != std::string::npos);
    CHECK(picture.find(R"("%1" -> "%3" [taillabel="1"];)") != std::string::npos);
    CHECK(picture.find(R"("%2" -> "%3" [lhead=cluster_1)") != std::string::npos);
}
