from pathlib import Path

import pytest
from compiler import compile_cpp

MISTAKES = {
    'rule<"r">(op<Add>(x)).to(x)': "wrong number of operands for this kind",
    'rule<"r">(op<Neg>(x)).to(y)': "the replacement uses a capture that the pattern does not bind",
    'rule<"r">(op<Neg>(x)).when([](const auto& m) { return !m[y]; }).to(x)': "this capture is not bound by the pattern",
    'rule<"r">(op<Neg>(either(op<Abs>(x), y))).to(x)': "not bound on every side of an alternative",
    'rule<"r">(op<Neg>(x)).when([](const auto& m) { return !m.node(x); }).to(x)': "is a value, not a node",
    'rule<"r">(op<Add>(op<Neg>(x).as(n), op<Abs>(x).as(n))).to(x)': "names nodes of two different kinds",
    'rule<"r">(op<Stranger>(x)).to(x)': "this kind is not in the tree's dialect",
    'rule<"r">(op<Neg>(x)).to(x), rule<"r">(op<Abs>(x)).to(x)': "two rules have the same name",
    'rule<"r">(op<Neg>(x))': "the rule has no replacement",
}


def errors(rules):
    source = Path(__file__).with_name("mistakes.cpp.in").read_text().replace("RULES", rules)
    return [line for line in compile_cpp(source, "-fsyntax-only").stderr.splitlines() if "error" in line.split(": ")]


def test_the_file_compiles_with_a_sound_rule():
    assert errors('rule<"r">(op<Neg>(op<Neg>(x))).to(x)') == []


@pytest.mark.parametrize("rules", MISTAKES)
def test_the_first_error_says_it_in_plain_words(rules):
    first = errors(rules)[0]
    assert "graft: " in first
    assert MISTAKES[rules] in first
