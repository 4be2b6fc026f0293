"""Steps about matrices. The true rows are identities of any matrix algebra text; each false one fails by hand."""

import pytest

from tests.checker.checking import steps, table, verdicts

ALGEBRA = r"""
$(AB)^T = B^T A^T$ ::: proved
$(AB)^T = A^T B^T$ ::: doubtful
$(X^TX)^{-1}X^T(X\beta + \epsilon) = \beta + (X^TX)^{-1}X^T\epsilon$ ::: proved
$X(X^TX)^{-1}X^T = I$ ::: doubtful
$(I - H)(I - H) = I - 2H + H^2 = I - H$ ::: proved doubtful
For matrices, $AB + C = BA + C$ ::: doubtful
$(I + AB)^{-1}A = A(I + BA)^{-1}$ ::: tested
$\det(X^TX) = 2\det(X^TX)$ ::: doubtful
$\sqrt{(x^Ty)^2} = x^Ty$ ::: doubtful
$|x^TAx| = x^TAx$ ::: given
$\sum_{i=1}^n A x_i x_i^T = A \sum_{i=1}^n x_i x_i^T$ ::: proved
$\sum_{i=1}^n A x_i x_i^T = (\sum_{i=1}^n x_i x_i^T) A$ ::: doubtful
"""
SHAPES = r"""
$\alpha x^T x = x^T \alpha x$ ::: proved
$x y^T = y^T x$ ::: given
Let $b$ be a vector and let $A$ be a matrix. Then $Ab = bA$. ::: given
$\det(cA) = c^n \det(A)$ ::: proved
Let $A$ be an $m \times m$ matrix. Then $\det(cA) = c^n \det(A)$. ::: doubtful
Let $A$ be a $3 \times 2$ matrix. Let $B$ be a $3 \times 4$ matrix. Then $(AB)^T = B^TA^T$. ::: doubtful
Let $A$ be a $3 \times 2$ matrix. Let $B$ be a $2 \times 4$ matrix. Then $(AB)^T = B^TA^T$. ::: proved
$\mathrm{tr}(\mathbf{D}\mathbf{U}^{-1}\mathbf{U}) = \mathrm{tr}(D)$ ::: proved
Let $X$ be an $n \times p$ matrix. Then $(X^TX)^{-1}X^T = X^{-1}$. ::: given
Let $A$ and $B$ be matrices. Then $e^{A+B} = e^A e^B$. ::: given
$\Sigma \Lambda \Sigma = \Sigma^2 \Lambda$ ::: given
$(\mathbf u \cdot \mathbf v) \mathbf w = \mathbf u (\mathbf v \cdot \mathbf w)$ ::: given
For vectors, $(u \cdot v) w = u (v \cdot w)$. ::: given
Let $x$ be a row vector. Then $\|x\|^2 = x^Tx$ and $\|x\|^2 = xx^T$. ::: given proved
"""
ENTRIES = r"""
$x^T A x = \sum_{i=1}^n \sum_{j=1}^n a_{ij} x_i x_j$ ::: tested
$(AB)_{ij} = \sum_{k=1}^m A_{ik} B_{kj}$ ::: tested
$(AB)_{ij} = \sum_{k=1}^m B_{ik} A_{kj}$ ::: unchecked
$\|u - v\|^2 = \|u\|^2 - 2\langle u, v\rangle + \|v\|^2$ ::: proved
$(A \otimes B)(C \otimes D) = (AC) \otimes (BD)$ ::: tested
$(A \otimes B)^T = B^T \otimes A^T$ ::: doubtful
$\|A\|_F^2 = \sum_i (A^TA)_{ii}$ ::: tested
$\mathrm{diag}(u) v = u \odot v$ ::: tested
$\begin{pmatrix}1\\2\end{pmatrix} \odot \begin{pmatrix}3\\4\end{pmatrix} = \begin{pmatrix}3\\8\end{pmatrix}$ ::: proved
$\det\begin{pmatrix}A&B\\0&D\end{pmatrix} = \det(A)\det(D)$ ::: tested
$\begin{pmatrix}A&B\\C&D\end{pmatrix}^T = \begin{pmatrix}A^T&B^T\\C^T&D^T\end{pmatrix}$ ::: doubtful
"""
PROPERTIES = r"""
$x^T A y = y^T A x$ ::: given
$(x-m)^T V^{-1} (x-m) = x^T V^{-1} x - 2 m^T V^{-1} x + m^T V^{-1} m$ ::: proved
$u^T \Sigma_{12} v = v^T \Sigma_{12} u$ ::: given
$(\Sigma^{-1/2})^T \Sigma \Sigma^{-1/2} = I$ ::: proved
Let $A$ be a skew-symmetric matrix. Then $x^T A y = y^T A x$. ::: given
Let $U$ be an orthogonal matrix. Then $(Ux)^T(Uy) = x^Ty$. ::: proved
Suppose $U^TU = I$. Then $(Ux)^T(Uy) = x^Ty$ and $x^TUU^Ty = x^Ty$. ::: given proved unchecked
Let $u_1, \ldots, u_n$ be orthonormal vectors. Then $\|\sum_{i=1}^n c_i u_i\|^2 = \sum_{i=1}^n c_i^2$. ::: tested
Let $u_1, \ldots, u_n$ be orthogonal vectors. Then $\|\sum_{i=1}^n c_i u_i\|^2 = \sum_{i=1}^n c_i^2$. ::: unchecked
For all negative definite matrices $A$ and all vectors $x$, $|x^TAx| = -x^TAx$. ::: doubtful
Let $H$ be an idempotent matrix. Then $(I-H)(I-H) = I-H$. ::: proved
Suppose $Au = \lambda u$. Then $u^T A u = \lambda u^T u$. ::: given proved
Let $z \in \mathbb{C}^n$. Then $\|z\|^2 = z^Tz$. ::: given given
Let $A$ be a singular matrix. Then $A^{-1} A x = x$. ::: given
Let $A$ be a non-singular matrix. Then $A^{-1} A x = x$. ::: proved
With a generalised inverse, $A^{-1} A x = x$. ::: given
"""
GRADIENTS = r"""
$\frac{\partial}{\partial w_k} (w^T w + w_k) = 2 w_k + 1$ ::: tested
$\nabla_w \|y - Xw\|^2 = -2 X^\top (y - Xw)$ ::: tested
$\frac{\partial}{\partial w} (y - Xw)^\top (y - Xw) = -2 (y - Xw)^\top X$ ::: tested
$\frac{\partial}{\partial S} \log \det(S) = (S^{-1})^T$ ::: tested
$\frac{\partial}{\partial \mathbf{x}} \mathbf{A}\mathbf{x} = \mathbf{A}$ ::: tested
$\frac{\partial^2}{\partial x^2} x^T A x = A + A^T$ ::: tested
$\frac{\partial}{\partial x} x^T A x = Ax$ ::: doubtful
$\nabla_X \mathrm{tr}(AX) = A^T$, $\nabla_X \mathrm{tr}(AX) = A$ ::: tested given
$\nabla_w \sum_{i=1}^n (w^Tx_i)^2 = 2 \sum_{i=1}^n (w^T x_i) x_i$ ::: tested
"""
COVARIANCES = r"""
$\mathrm{Cov}(Ax + b, By) = A\mathrm{Cov}(x,y)B^T$ ::: proved
$\mathrm{Var}(a^T x) = a^T \Sigma a$ ::: proved
$\mathrm{Var}(Ax) = 2A \mathrm{Var}(x) A^T$ ::: doubtful
Let $x$ and $y$ be independent random vectors. Then $\mathrm{Var}(x - y) = \Sigma_x + \Sigma_y$. ::: proved
Let $x$ and $y$ be random vectors. Then $\mathrm{Var}(x - y) = \Sigma_x + \Sigma_y$. ::: unchecked
$\mathrm{Cov}(\mathbf x, \mathbf y) = \mathrm{Cov}(\mathbf y, \mathbf x)$ ::: given
"""
ROWS = [row for rows in (ALGEBRA, SHAPES, ENTRIES, PROPERTIES, GRADIENTS, COVARIANCES) for row in table(rows)]


@pytest.mark.parametrize(("text", "expected"), ROWS)
def test_verdicts(text, expected):
    assert verdicts(text) == expected


def test_a_custom_is_listed():
    (step,) = steps(table(PROPERTIES)[1][0])
    assert "V is symmetric and positive definite" in [item.text for item in step.assumes]
