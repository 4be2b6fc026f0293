"""Steps with parts that no route can open. Each rule has a row that it accepts and one that it rejects."""

import pytest

from tests.checker.checking import steps, table, verdicts

OPERATORS = r"""
$\int g(u) \log \frac{g(u)}{h(u)} du = \int g(u) \log g(u) du - \int g(u) \log h(u) du$ ::: tested
$\sum_u a(u,v) b(w,v) = b(w,v) \sum_u a(u,v)$ ::: tested
$\sum_u a(u,v) b(u,v) = b(u,v) \sum_u a(u,v)$ ::: unchecked
$\sum_u u_1 g(u) = u_1 \sum_u g(u)$ ::: unchecked
Let $w = h(u)$. Then $\sum_u w g(u) = w \sum_u g(u)$. ::: given unchecked
$\sum_{k=1}^K c_k p_k(u) = p_k(u) \sum_{k=1}^K c_k$ ::: unchecked
$\int_0^1 g(u) du = \int_0^1 g(v) dv$ ::: tested
$\int_0^1 g(u) du = \int_0^2 g(u) du$ ::: unchecked
$\sum_v q(v) \log \frac{q(v)}{p(v|u)} = \sum_v q(v) \log \frac{q(v)}{p(u,v)} + \log p(u)$ ::: proved
$\sum_v q(v) \log \frac{q(v)}{p(v|u)} = \sum_v q(v) \log \frac{q(v)}{p(u,v)} + \log p(v)$ ::: unchecked
$\int c\, g(u) du + 1 = c + 1$ ::: unchecked
$E_q[\log (c\, p(u))] + E_r[u] = \log c + E_q[\log p(u)] + E_r[u]$ ::: tested
$E_q[XY] + E_r[X] = X E_q[Y] + E_r[X]$ ::: unchecked
$E_q[Y(1) Y(0)] + E_r[X] = E_q[Y(1)] E_q[Y(0)] + E_r[X]$ ::: unchecked
$E_q[\prod_{i=1}^n u_i] + E_r[X] = \prod_{i=1}^n E_q[u_i] + E_r[X]$ ::: unchecked
$\frac{d}{du} g(h(u)) = g'(h(u)) h'(u)$ ::: proved
$\frac{d}{du} g(h(u)) = g'(u) h'(u)$ ::: unchecked
$\frac{d}{ds} E[g(s - Y)] = E[\frac{d}{ds} g(s - Y)]$ ::: tested
$\frac{d}{d\theta} E[g(\theta, Y)] = E[\frac{d}{d\theta} g(\theta, Y)]$ ::: unchecked
$g(2(a+b)) + 1 = 1 + g(2a + 2b)$ ::: proved
$g(2(a+b)) + 1 = 1 + g(2a + b)$ ::: unchecked
$\sum_{k=1}^\infty g(k-1) = \sum_{j=0}^\infty g(j)$ ::: tested
$\sum_{k=0}^\infty k\, g(k) = \sum_{k=1}^\infty k\, g(k)$ ::: tested
$\sum_{k=0}^\infty g(k) = \sum_{k=2}^\infty g(k)$ ::: unchecked
$\int_a^b g(u) du = \int_a^c g(u) du + \int_c^b g(u) du$ ::: tested
$\int_a^b g(u) du = \int_a^c g(u) du + \int_b^c g(u) du$ ::: doubtful
$\sum_{u \in D} (a + g(u)) = |D| a + \sum_{u \in D} g(u)$ ::: tested
$\sum_{u \in D} (a + g(u)) = a + \sum_{u \in D} g(u)$ ::: unchecked
$\arg\max_u [c - g(u)] = \arg\min_u g(u)$ ::: tested
$\arg\max_u [u + g(u)] = \arg\max_u g(u)$ ::: unchecked
$\sum_{u \in C} a + b = \sum_{u \in D} a + b$ ::: unchecked
Let $q$ be an unnormalised density. Then $\int q(u)(g(u) + c) du = \int q(u) g(u) du + c$. ::: unchecked
"""
FAMILIES = r"""
$\sum_{i=1}^k \sum_{j=1}^{n_i} y_{ij} = \sum_{i=1}^k n_i \bar y_{i\cdot}$ ::: tested
$k \sum_{i=1}^k \sum_{j=1}^{n_i} a_i = (\sum_{i=1}^k n_i) \sum_{i=1}^k a_i$ ::: doubtful
$\sum_{i=1}^k y_{i+} w_i = y_{i+} \sum_{i=1}^k w_i$ ::: doubtful
$J = \sum_{i=1}^{n-1} (u_i - \bar u) = 0$ ::: given doubtful
$\sum_{i=1}^k \sum_{j=1}^{m} y_{ij} = m \sum_{i=1}^k \bar y_{i\cdot}$ ::: tested
$\sum_{i=1}^k \sum_{j=1}^{m} y_{ij} = k \sum_{i=1}^k \bar y_{i\cdot}$ ::: doubtful
$\frac{\partial}{\partial w_k} \sum_{i=1}^n w_i^2 u_i = 2 w_k u_k$ ::: tested
$\frac{\partial}{\partial w_k} \sum_{i=1}^n w_i^2 u_i = 2 w_k u_1$ ::: unchecked
$1 - \frac13 + \frac15 - \frac17 + \cdots = \frac{\pi}{4}$ ::: tested
$1 + \frac12 + \frac14 + \cdots = 3$ ::: wrong
$\frac12 + \frac14 + \cdots = 3$ ::: unchecked
$n(n-1)\cdots(n-k+1) = \frac{n!}{(n-k)!}$ ::: proved
"""
SLIPS = r"""
$J = \sum_u (g(u) - h(u)) = \sum_u g(u) + \sum_u h(u)$ ::: given doubtful
$J = \sum_u (g(u) + g(u)) = 3 \sum_u g(u)$ ::: given doubtful
$J = \log(a+1)(b+1) = \log(a+1) + \log(b+1)$ ::: given doubtful
$J = \sum_u g(u) h(u) = \sum_u g(u)$ ::: given unchecked
Solve $\sum_u (g(u) - h(u)) = \sum_u g(u) + \sum_u h(u)$. ::: given
"""


@pytest.mark.parametrize(("text", "expected"), table(OPERATORS) + table(FAMILIES) + table(SLIPS))
def test_verdicts(text, expected):
    assert verdicts(text) == expected


def test_the_slip_is_named():
    assert steps(table(SLIPS)[1][0])[-1].reason.endswith("3 should be 2")
