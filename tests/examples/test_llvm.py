"""The plugin's results must pass LLVM's verifier and print what the originals print."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from harness import program


def run(*command, input):
    done = subprocess.run(command, input=input, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    return done


def optimise(ir, passes):
    plugin = ["-load-pass-plugin", program("llvm-peepholes.so"), "-pass-remarks=graft", "-pass-remarks-missed=graft"]
    return run("opt-19", "-S", *plugin, f"-passes={passes},verify", input=ir)


def rewrite(source):
    """The (rule, function) of each rewrite of a C program, and all the remarks."""
    ir = run(
        "clang-19", "-xc", "-", "-g", "-S", "-emit-llvm", "-Xclang", "-disable-O0-optnone", "-o-", input=source
    ).stdout
    result = optimise(ir, "mem2reg,graft")
    printed = run("lli-19", input=ir).stdout
    assert printed
    assert run("lli-19", input=result.stdout).stdout == printed
    return re.findall(r": (\S+) in (\w+)$", result.stderr, re.M), result.stderr


SOURCE = Path(__file__).with_name("peepholes.c").read_text()


@pytest.fixture(scope="module")
def peepholes():
    return rewrite(SOURCE)


def test_each_rule_fires_where_it_should_and_nowhere_else(peepholes):
    rules = ["multiply", "divide", "cancel", "constants", "same-load", "narrow-load"]
    assert peepholes[0] == [(rule, rule.replace("-", "_")) for rule in rules]


@pytest.mark.parametrize(
    "remark",
    [
        "same-load in no_same_load_past_store: a node between the parts of the match may write",
        "narrow-load in no_narrow_load_past_store: a node between the parts of the match may write",
        "narrow-load in no_narrow_load_past_call: a node between the parts of the match may write",
        "narrow-load in no_narrow_load_into_loop: a part of the match is in another block",
    ],
)
def test_a_load_is_not_moved_past_a_store(peepholes, remark):
    assert remark in peepholes[1]


def test_a_refusal_says_where(peepholes):
    line = SOURCE.splitlines().index("    return first - *p;") + 1
    assert f":{line}:18: same-load in no_same_load_past_store" in peepholes[1]


def test_random_programs_with_aliasing_print_the_same():
    choose = random.Random(0).choice

    def expression(depth):
        if depth == 0:
            return choose(["a", "b", "c", "*p", "*q", "*p", "2u", "8u", "4294967295u"])
        form = choose(["(X + Y)", "(X - Y)", "(X * Y)", "(X / 4u)", "((X + Y) - Y)", "(unsigned)(unsigned char)X"])
        return form.replace("X", expression(choose(range(depth)))).replace("Y", expression(choose(range(depth))))

    def statement():
        guard = choose(["", "", "", "if (a & 1) ", "for (int i = 0; i < 2; ++i) "])
        target = choose(["a", "b", "c", "*p", "*q"])
        value = choose([expression(1), expression(3), "old - *p", "(unsigned char)old"])
        return f"{{ unsigned old = *p; {guard}{choose([target, '*q'])} += a; {target} += {value}; }}"

    source = "#include <stdio.h>\n"
    for index in range(200):
        body = " ".join(statement() for _ in range(8))
        source += f"void f{index}(unsigned* p, unsigned* q, unsigned a, unsigned b, unsigned c) {{ {body}"
        source += ' printf("%u %u %u %u\\n", a, b, c, *q); }\n'
    calls = " ".join(f"m = 987654321; f{index}(&m, &m, 1234567, 76543, 5);" for index in range(200))
    fired, remarks = rewrite(f"{source} int main(void) {{ unsigned m; {calls} }}")
    assert len({rule for rule, _ in fired}) == 6
    assert "may write" in remarks


def test_flags_vectors_and_unreachable_code():
    ir = """
        define i8 @flags(i8 %x) { %y = mul nsw i8 %x, -128  ret i8 %y }
        define <2 x i8> @vector(ptr %p) { %v = load <2 x i16>, ptr %p
            %t = trunc <2 x i16> %v to <2 x i8>  ret <2 x i8> %t }
        define i8 @unreachable() { ret i8 0  dead: %x = add i8 %x, 1  br label %dead }"""
    result = optimise(ir, "graft").stdout
    assert "shl i8 %x, 7" in result
    assert "load <2 x i16>" in result
    assert "%x = add i8 %x, 1" in result
