#include <fixtures/catch.hpp>
#include <graft/support/flat_map.hpp>
#include <graft/support/symbol.hpp>

using namespace graft;

TEST_CASE("positions count characters, under any line end") {
    const Lines lines{
        "\xEF\xBB\xBF"
        "a\r\n\xC3\xA9"
        "b\rc\n"};
    CHECK(lines.locate(3) == Position{1, 1});
    CHECK(lines.locate(8) == Position{2, 2});
    CHECK(lines.locate(10) == Position{3, 1});
    CHECK(lines.line(3) == "c");
    CHECK(lines.locate(99) == Position{4, 1});
    CHECK(Lines{"a rather long line, \xC3\xA9, and more of it\nz"}.locate(30) == Position{1, 30});
    CHECK(Error{"wrong", {}, {2, 5}}.describe("a.py") == "a.py:2:5: wrong");
}

TEST_CASE("equal texts are one symbol, in a copy of the table too") {
    Symbols symbols;
    for (int number = 0; number < 5000; ++number) symbols.intern(concat("a_rather_long_name_", number, "_with_an_end"));
    const Symbols copy = std::exchange(symbols, Symbols{});
    CHECK(copy.size() == 5001);
    CHECK(copy[copy.find("a_rather_long_name_77_with_an_end")] == "a_rather_long_name_77_with_an_end");
    CHECK_FALSE(copy.find("a_rather_long_name_5000_with_an_end"));
}

TEST_CASE("a flat map keeps its entries as it grows") {
    FlatMap<Symbol, std::size_t> map;
    for (std::size_t index = 1; index <= 1000; ++index) map.at(Symbol{index * 128}) = index;
    CHECK(map[Symbol{128}] == 1);
    CHECK(map[Symbol{128'000}] == 1000);
    CHECK(map[Symbol{5}] == 0);
}
