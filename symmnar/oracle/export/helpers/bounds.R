# Doubles where their error is small enough, more digits where it is not, and otherwise NaN.
evaluate <- function(is_valid, in_doubles, in_decimals, ..., absolute = 1e-306) suppressWarnings({
  result <- Reduce(`+`, list(...), 0)  # for its shape and its names
  arguments <- lapply(list(...), function(x) rep_len(as.double(x), length(result)))
  doubles <- lapply(arguments, Double)
  valid <- Reduce(function(valid, x) valid & !is.na(x), arguments, do.call(is_valid, doubles)) %in% TRUE
  found <- Double(do.call(in_doubles, doubles))
  is_right <- is.finite(found$error) & found$error <= 1e-8 * abs(found$value) + absolute
  result[] <- where(valid & is_right %in% TRUE, found$value, NaN)
  for (i in if (!is.null(in_decimals)) which(valid & is.na(result))) {
    result[i] <- with_more_digits(in_decimals, lapply(arguments, `[`, i))
  }
  result
})

label <- function(words) match(as.character(words), LABELS) - 1

# Unlike ifelse, it recycles the test too.
where <- function(test, yes, no) ifelse(rep_len(test, max(length(test), length(yes), length(no))), yes, no)

# The values of f at the corners of the bounds of its operands.
at_corners <- function(f, ends, chosen = list()) {
  if (!length(ends)) return(list(do.call(f, chosen)))
  do.call(c, lapply(ends[[1]], function(end) at_corners(f, ends[-1], c(chosen, list(end)))))
}

# Doubles and a bound on the error of each. Text is a whole number too long for one. A NULL error is not followed.
Double <- function(value, error = if (is.character(value)) 2^-52 * abs(as.double(value)) else 0) {
  if (inherits(value, "double_bounded")) return(value)
  structure(list(value = as.double(value), error = error), class = "double_bounded")
}

with_error <- function(x, change) if (is.null(x$error)) x else Double(x$value, change(x$error))

apply_double <- function(f, operands, ulps = 1, underflow = 2^-1074) {
  values <- lapply(operands, `[[`, "value")
  value <- do.call(f, values)
  if (any(vapply(operands, function(x) is.null(x$error), TRUE))) return(Double(value, NULL))
  ends <- function(x) if (isTRUE(all(x$error == 0))) list(x$value) else list(x$value - x$error, x$value + x$error)
  corners <- at_corners(f, lapply(operands, ends))
  low <- do.call(pmin, corners)
  high <- do.call(pmax, corners)
  error <- pmax(high - value, value - low) + ulps * 2^-52 * abs(value)
  error <- error + underflow * Reduce(`&`, lapply(values, function(x) is.finite(x) & x != 0))
  # Infinity is exact if it comes of an infinite operand, or is the logarithm of zero.
  is_exact <- Reduce(`|`, lapply(values, is.infinite), value < 0 & ulps > 1)
  error[which(is.infinite(value) & is_exact & low == high)] <- 0
  Double(value, error)
}

Ops.double_bounded <- function(a, b) {
  if (missing(b)) return(Double(-a$value, a$error))
  f <- get(.Generic, baseenv())
  a <- Double(a)
  b <- Double(b)
  if (.Generic %in% c(">", ">=", "==")) return(f(a$value, b$value) %in% TRUE)
  if (.Generic == "/") b <- with_error(b, function(error) where(abs(b$value) > 2 * error, error, NaN))
  # A negative base has only whole powers, so the exponent is then exact.
  if (.Generic == "^") b <- with_error(b, function(error) error * (a$value >= 0))
  apply_double(f, list(a, b), underflow = if (.Generic %in% c("+", "-")) 0 else 2^-1074)
}

elementary <- function(f) function(...) apply_double(f, lapply(list(...), Double), ulps = 2)

# It is taken to be right to so many units in the last place, at arguments within four of those given.
special_function <- function(f, ulps = 8) function(...) {
  blurred <- function(x) with_error(x, function(error) error + 2^-50 * where(is.finite(x$value), abs(x$value), 0))
  apply_double(f, lapply(lapply(list(...), Double), blurred), ulps, underflow = 3e-308)
}

Pi <- function() Double(pi, 2e-16)

Where <- function(test, yes, no) {
  yes <- Double(yes)
  no <- Double(no)
  error <- if (!is.null(yes$error) && !is.null(no$error)) where(test, yes$error, no$error)
  Double(where(test, yes$value, no$value), error)
}

Floor <- function(x) with_error(Double(floor(x$value), x$error), function(error) ifelse(error < 1e-6, 0, error + 1))

# Never -Inf, so that it can be subtracted. It is added again, so its own error is of no account.
Largest <- function(...) Double(Reduce(pmax, lapply(list(...), function(x) Double(x)$value), -1e300))

logaddexp <- function(a, b) pmax(a, b) + log1p(exp(pmin(a, b) - pmax(a, b, -1e300)))

# R's own loses its digits in the far tail.
log_betainc <- function(a, b, x) {
  plain <- pbeta(x, a, b)
  fraction <- 0
  for (m in if (any(plain <= 1e-200, na.rm = TRUE)) 60:0) {
    fraction <- (m + 1) * (b - m - 1) * x / (a + 2 * m + 2 + fraction)
    fraction <- -(a + m) * (a + b + m) * x / (a + 2 * m + 1 + fraction)
  }
  far <- where(a + b < 1e5, a * log(x) + b * log1p(-x) - lbeta(a, b) - log(a + fraction), NaN)
  where(plain <= 1e-200, far, where(plain < 0.5, log(plain), log1p(-pbeta(x, a, b, lower.tail = FALSE))))
}

betainc <- function(a, b, x) {
  plain <- pbeta(x, a, b)
  where(plain > 1e-200 | x == 0, plain, exp(log_betainc(a, b, x)))
}
