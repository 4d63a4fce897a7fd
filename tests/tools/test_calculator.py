import pytest

import plait


def calculate(expression):
    return plait.Flow().add("ask", "input").add("c", "calculator").wire("ask", "c").run(expression)


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("0.1 + 0.2", "0.3"),
        ("17 × 24 x 1.35 =", "550.8"),
        ("2^100", "1267650600228229401496703205376"),
        ("2 * 3^2", "18"),
        ("-2**2", "-4"),
        ("1,234,567 + 007", "1234574"),
        ("35% of 9160", "3206"),
        ("9160 * 12.5%", "1145"),
        ("3 * 7 % 4", "1"),
        ("1/3 * 3", "1"),
        ("2/3", "0.666666666666667"),
        ("10**20 / 3", "33333333333333333333.333333"),
        ("1e3 + 0.10000000000000000001", "1000.10000000000000000001"),
        ("sqrt(16/9) * 3", "4"),
        ("math.sqrt(2)", "1.4142135623731"),
        ("round(2.675, 2) + round(0.5)", "3.68"),
        ("max(1, 200) % 7 // 2", "2"),
        ("round(1.001 ** 1000, 4)", "2.7169"),
        ("1 ** 99999999999", "1"),
    ],
)
def test_answers_are_exact_where_they_can_be(expression, answer):
    assert calculate(expression).text == answer


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9**9", "over 1,000 digits"),
        ("factorial(10**9)", "over 1,000 digits"),
        ("1e999999999", "over 1,000 digits"),
        ("round(1, 10**9)", "over 1,000 digits"),
        ("1.5 ** 10**9", "too large"),
        ("1+" * 2000 + "1", "over 2,000 characters"),
        ("-" * 1900 + "1", "nested too deeply"),
        ("1 % 0", "divides by zero"),
        ("(-8) ** 0.5", "not a real number"),
        ("100 + 15%", "not arithmetic"),
        ("1,5 + 2", "not arithmetic"),
        ("max(1,200)", "without commas"),
        ("open('x')", "not arithmetic"),
        ("'a' * 9", "not arithmetic"),
    ],
)
def test_what_it_cannot_work_out_is_refused_with_the_cause(expression, cause):
    assert cause in calculate(expression).error
