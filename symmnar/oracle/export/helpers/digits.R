# Base R has no long numbers. Here one is sum(d * BASE^(e - seq_along(d))), with each d within about BASE/2 of zero.
BASE <- 2^20

STATE <- new.env()

digits <- function(d, e) {
  d <- c(0, 0, d)
  while (max(abs(d)) > 0.51 * BASE) {
    carry <- floor(d / BASE + 0.5)
    d <- d - carry * BASE + c(carry[-1], 0)
  }
  used <- seq_along(d)[d != 0]
  x <- list(d = 0, e = -Inf)
  if (length(used)) x <- list(d = d[used[1]:min(max(used), used[1] + STATE$places)], e = e + 3 - used[1])
  oldClass(x) <- "digits"
  x
}

as_digits <- function(x) {
  if (is.list(x)) return(x)
  if (abs(x) < 2^40 && x == floor(x)) return(digits(x, 1))
  stopifnot(is.finite(x))
  e <- floor(log2(abs(x)) / 20) + 1
  leading <- trunc(x * 2^(-10 * e) * 2^(-10 * e) * BASE^(1:5))
  digits(leading - BASE * c(0, leading[-5]), e)
}

mantissa <- function(x) sum(.subset2(x, "d")[1:5] / BASE^(1:5), na.rm = TRUE)

as_double <- function(x) mantissa(x) * 2^(10 * x$e) * 2^(10 * x$e)

# The logarithm to base 2 of its size.
bits <- function(x) log2(abs(mantissa(x))) + 20 * x$e

is_negligible <- function(x, beside) bits(x) <= bits(beside) - 20 * STATE$places

# So many of Newton's steps take the digits of a double to those in use.
newton_steps <- function() seq_len(ceiling(log2(STATE$places * 20 / 40)))

plus <- function(a, b, side) {
  top <- max(a$e, b$e, -1e300)
  count <- STATE$places + 3
  aligned <- function(x) c(numeric(min(top - x$e, count)), x$d, numeric(count))[seq_len(count)]
  digits(aligned(a) + side * aligned(b), top)
}

times <- function(a, b) {
  rows <- length(a$d) + length(b$d) - 1
  shifted <- rep_len(c(a$d, numeric(length(b$d))), rows * length(b$d))
  dim(shifted) <- c(rows, length(b$d))
  digits(shifted %*% b$d, a$e + b$e - 1)
}

reciprocal <- function(x) {
  y <- as_digits(1 / mantissa(x))
  y$e <- y$e - x$e
  for (step in newton_steps()) y <- y + y * (1 - x * y)
  y
}

# The sum of 1, p1/q1, p1 p2/(q1 q2) and so on, where p is constant.
series <- function(p, q) {
  term <- total <- bottom <- as_digits(1)
  for (k in 1:20000) {
    below <- as_digits(q(k))
    term <- term * p
    total <- total * below + term
    bottom <- bottom * below
    if (is_negligible(term, total)) return(total / bottom)
  }
  stop("too many terms")
}

exp_digits <- function(x) {
  stopifnot(bits(x) < 50)
  halvings <- max(ceiling(bits(x) + 2 * sqrt(STATE$places * 5)), 0)
  y <- series(x * 2^-halvings, identity)
  for (step in seq_len(halvings)) y <- y * y
  y
}

log_digits <- function(x) {
  stopifnot(x > 0)
  y <- as_digits(bits(x) * log(2))
  for (step in c(0, newton_steps())) y <- y + (x * exp_digits(-y) - 1)
  y
}

power <- function(x, n) {
  whole <- round(as_double(n))
  if (abs(whole) > 2^50 || n != whole) return(if (x == 0 && n > 0) x else exp_digits(n * log_digits(x)))
  if (whole < 0) return(reciprocal(power(x, -n)))
  if (whole < 2) return(if (whole == 1) x else as_digits(1))
  half <- power(x, as_digits(whole %/% 2))
  if (whole %% 2 == 1) half * half * x else half * half
}

Ops.digits <- function(a, b) {
  if (missing(b)) return(digits(-a$d, a$e))
  a <- unclass(as_digits(a))
  b <- unclass(as_digits(b))
  switch(.Generic,
    "+" = plus(a, b, 1),
    "-" = plus(a, b, -1),
    "*" = times(a, b),
    "/" = times(a, reciprocal(digits(b$d, b$e))),
    "^" = power(digits(a$d, a$e), digits(b$d, b$e)),
    get(.Generic)(plus(a, b, -1)$d[1], 0)
  )
}

abs_digits <- function(x) if (x$d[1] < 0) -x else x

# One number with many digits, of which the last 18 are not relied on, and a bound on its error. NULL is no number.
Long <- function(value, error = 0) {
  if (inherits(value, "long_bounded")) return(value)
  if (is.character(value)) {
    figures <- as.double(strsplit(sub("-", "", value), "")[[1]]) * (if (startsWith(value, "-")) -1 else 1)
    return(Reduce(function(total, figure) 10 * total + figure, figures, Long(0)))
  }
  is_number <- is.list(value) || isTRUE(is.finite(value))
  parts <- if (is_number) list(value = as_digits(value), error = as_digits(error))
  structure(c(parts, list(double = if (is_number) as_double(parts$value) else NaN)), class = "long_bounded")
}

# Where the errors of the operands are small, their effects add up, which saves trying every corner.
apply_long <- function(f, ...) {
  operands <- lapply(list(...), Long)
  values <- lapply(operands, `[[`, "value")
  if (any(lengths(values) == 0)) return(Long(NULL))
  inexact <- which(vapply(operands, function(x) x$error$d[1] != 0, TRUE))
  is_sharp <- all(vapply(operands[inexact], function(x) bits(x$error) < min(bits(x$value), 0) - 10, TRUE))
  tryCatch(error = function(failure) Long(NULL), {
    value <- do.call(f, values)
    error <- abs_digits(value)
    error$e <- error$e - STATE$places + 3
    ends <- lapply(values, list)
    for (i in inexact) ends[[i]] <- list(values[[i]] + operands[[i]]$error, values[[i]] - operands[[i]]$error)
    if (!is_sharp) {
      gaps <- lapply(at_corners(f, ends), function(moved) moved - value)
      error <- error + abs_digits(gaps[[which.max(vapply(gaps, bits, 0))]])
    } else {
      for (i in inexact) error <- error + abs_digits(do.call(f, replace(values, i, ends[[i]][1])) - value)
    }
    Long(value, error)
  })
}

Ops.long_bounded <- function(a, b) {
  if (missing(b)) return(if (is.null(a$value)) a else Long(-a$value, a$error))
  operation <- get(.Generic, baseenv())
  a <- Long(a)
  b <- Long(b)
  if (.Generic %in% c(">", ">=", "<", "==")) return(isTRUE(operation(a$double, b$double)))
  if (is.null(b$value) || (.Generic == "/" && bits(b$value) <= bits(b$error) + 1)) return(Long(NULL))
  # A negative base has only whole powers, so the exponent is then exact.
  if (.Generic == "^" && a < 0) b <- Long(b$double)
  apply_long(function(x, y) operation(x, y), a, b)
}

with_more_digits <- function(formula, arguments) {
  for (places in c(10, 24, 64, 200)) {
    STATE$places <- places
    STATE$gammas <- tail(STATE$gammas, 100)
    found <- Long(do.call(formula, lapply(arguments, Long)))
    if (!is.null(found$value) && bits(found$error) <= max(bits(found$value) - 34, -1100)) return(found$double)
    if (is.null(found$value) && places > 24) break  # it most likely has no value, and the last try is slow
  }
  NaN
}

LongExp <- function(x) apply_long(exp_digits, x)

LongLog <- function(x) apply_long(log_digits, x)

sqrt_digits <- function(x) {
  if (x == 0) return(x)
  y <- as_digits(1 / sqrt(mantissa(x) * BASE^(x$e %% 2)))
  y$e <- y$e - x$e %/% 2
  for (step in newton_steps()) y <- y + y * (1 - x * y * y) * 0.5
  x * y
}

LongSqrt <- function(x) apply_long(sqrt_digits, x)

LongAbs <- function(x) apply_long(abs_digits, x)

LongWhere <- function(test, yes, no) Long(if (test) yes else no)

LongFloor <- function(x) {
  is_sure <- !is.null(x$value) && as_double(x$error) + 2^-52 * abs(x$double) < 1e-6
  Long(if (is_sure) floor(x$double))
}

# 1 / (first + a1 / (b1 + a2 / (b2 + ...))), where term(k) gives ak and bk.
continued_fraction <- function(first, term) {
  tops <- list(as_digits(0), as_digits(1))
  bottoms <- list(as_digits(1), first)
  gap <- as_digits(1)
  for (k in 1:10000) {
    ab <- term(k)
    tops <- list(tops[[2]], ab[[2]] * tops[[2]] + ab[[1]] * tops[[1]])
    bottoms <- list(bottoms[[2]], ab[[2]] * bottoms[[2]] + ab[[1]] * bottoms[[1]])
    gap <- gap * ab[[1]]
    if (is_negligible(gap, tops[[2]] * bottoms[[1]])) return(tops[[2]] / bottoms[[2]])
  }
  stop("too many terms")
}

# The integral of t^(a - 1) exp(-t) from 0 to x, over x^a exp(-x).
head_series <- function(a, x) {
  stopifnot(a > 0, x >= 0)
  series(x, function(k) a + k) / a
}

# The same from x to infinity.
tail_fraction <- function(a, x) {
  stopifnot(a > 0, x > a)
  first <- x + 1 - a
  continued_fraction(first, function(k) list(k * (a - k), first + 2 * k))
}

gamma_digits <- function(a) {
  stopifnot(a > -100)
  if (a <= 0) return(1 / a * gamma_digits(a + 1))
  key <- paste(c(STATE$places, a$e, a$d), collapse = " ")
  if (is.null(STATE$gammas[[key]])) {
    found <- if (bits(a) < (20 * STATE$places - 60) / 17) {
      x <- a + 4 * STATE$places
      x^a * exp_digits(-x) * (head_series(a, x) + tail_fraction(a, x))
    } else {
      p <- c(1, -1, 1, -1, 1, -691, 1, -3617)
      q <- c(12, 360, 1260, 1680, 1188, 360360, 156, 122400)
      exponent <- a * log_digits(a) - a
      for (k in 1:8) exponent <- exponent + p[k] / (q[k] * a^(2 * k - 1))
      exp_digits(exponent) * sqrt_digits(2 / a) * gamma_digits(as_digits(0.5))
    }
    STATE$gammas[[key]] <- found
  }
  STATE$gammas[[key]]
}

LongGamma <- function(a) apply_long(gamma_digits, a)

LongPi <- function() LongGamma(0.5)^2

LongOverGamma <- function(x) if (isTRUE(Long(x)$double <= 0 && Long(x)$double %% 1 == 0)) Long(0) else 1 / LongGamma(x)

# By central differences, with twice the digits.
polygamma_digits <- function(order, x) {
  if (order < 0) return(log_digits(gamma_digits(x)))
  places <- STATE$places
  on.exit(STATE$places <- places)
  STATE$places <- 2 * places
  step <- x
  step$e <- x$e - ceiling(places / 2)
  (polygamma_digits(order - 1, x + step) - polygamma_digits(order - 1, x - step)) / (2 * step)
}

LongPolygamma <- function(order, x) apply_long(polygamma_digits, order, x)

LongPhi <- function(z) {
  x <- Long(z)^2 / 2
  weight <- z * LongExp(-x) / LongSqrt(8 * LongPi())
  if (x < 2 * STATE$places) return(0.5 + weight * apply_long(head_series, 0.5, x))
  as.double(z > 0) - weight * apply_long(tail_fraction, 0.5, x)
}

gamma_sides <- function(a, x) {
  x <- Long(x)
  is_head <- x < a + 2 * STATE$places
  side <- x^a * LongExp(-x) / LongGamma(a) * apply_long(if (is_head) head_series else tail_fraction, a, x)
  if (is_head) list(side, 1 - side) else list(1 - side, side)
}

LongGammaHead <- function(a, x) gamma_sides(a, x)[[1]]

LongGammaTail <- function(a, x) gamma_sides(a, x)[[2]]

beta_fraction <- function(a, b, x) {
  stopifnot(a > 0, b > 0, x >= 0, x < 1)
  continued_fraction(a, function(k) {
    m <- k %/% 2
    list((if (k %% 2 == 1) -(a + m) * (a + b + m) else m * (b - m)) * x, a + k)
  })
}

LongBetainc <- function(a, b, x) {
  a <- Long(a)
  x <- Long(x)
  weight <- x^a * (1 - x)^b * LongGamma(a + b) / (LongGamma(a) * LongGamma(b))
  if (x * (a + b + 2) < a + 1) return(weight * apply_long(beta_fraction, a, b, x))
  1 - weight * apply_long(beta_fraction, b, a, 1 - x)
}
