# The values size * exp(log) at x, each divided by exp(top); their errors, if those are followed; and top.
rescaled <- function(routine, x, arguments, error = NULL) {
  parts <- lapply(do.call(routine, lapply(c(list(x), arguments), Double, error)), Double)
  sizes <- rep_len(parts$size$value, length(x))
  logs <- rep_len(parts$log$value, length(x))
  is_zero <- sizes %in% 0 | logs %in% -Inf
  top <- max(logs[!is_zero & is.finite(sizes) & is.finite(logs)], -1e300)
  values <- ifelse(is_zero, 0, sizes * exp(logs - top))
  errors <- numeric(length(x))
  if (!is.null(error)) errors <- (abs(sizes) + parts$size$error) * exp(logs - top + parts$log$error) - abs(values)
  list(values = values, errors = ifelse(values == 0 & !is.finite(errors), 0, errors) + 2^-50 * abs(values), top = top)
}

# The rule's totals, as a size and a log.
each_element <- function(rule, routine, ...) {
  arguments <- lapply(list(...), Double)
  error <- if (!any(vapply(arguments, function(x) is.null(x$error), TRUE))) 0
  values <- lapply(arguments, `[[`, "value")
  at <- function(i) rule(routine, error, lapply(values, function(x) x[(i - 1) %% length(x) + 1]))
  found <- vapply(seq_len(max(lengths(values), 1)), at, numeric(3))
  list(size = Double(found[1, ], if (!is.null(error)) found[2, ]), log = Double(found[3, ]))
}

clenshaw_curtis <- function(n) {
  k <- 0:n
  solve(cos(outer(k, k) * pi / n), ifelse(k %% 2 == 1, 0, 1 / (1 - k^2)))
}

NODES <- (1 - cos(0:32 * pi / 32)) / 2

FINE <- clenshaw_curtis(32)

COARSE <- clenshaw_curtis(16)

# Over the real line. Panels are halved until two rules agree on each.
# Values are compared with the largest so far, so the halving climbs to a peak however distant or narrow.
integrate_line <- function(integrand, error, arguments) {
  edges <- sinh(-20:20)
  for (pass in 1:80) {
    widths <- diff(edges)
    z <- as.vector(outer(NODES, widths) + rep(head(edges, -1), each = 33))
    found <- rescaled(integrand, z, arguments)
    is_lost <- !is.finite(found$values)
    values <- matrix(replace(found$values, is_lost, 0), 33)
    fine <- widths * drop(FINE %*% values)
    gaps <- abs(fine - widths * drop(COARSE %*% values[seq(1, 33, 2), ]))
    rough <- gaps > (1e-12 + 1e-15 * abs(found$top)) * sum(abs(fine))
    if (!isTRUE(any(rough)) || length(edges) > 4000) break
    edges <- sort(c(edges, (head(edges, -1) + widths / 2)[rough]))
  }
  errors <- if (is.null(error)) 0 else replace(rescaled(integrand, z, arguments, error)$errors, is_lost, 0)
  # Far out a step may overflow. The integrand must have died away before there, and before the ends.
  beyond <- sum((abs(values) * (1 + abs(z)))[c(TRUE, head(is_lost, -1)) | c(is_lost[-1], TRUE)])
  total <- if (any(is_lost) && all(values == 0)) NaN else sum(fine)
  c(total, sum(errors * outer(FINE, widths)) + sum(gaps) + beyond, found$top)
}

Integral <- function(integrand, ...) each_element(integrate_line, integrand, ...)

# From first to last. A sum of very many terms stops once they have died away.
add_up <- function(term, error, arguments) {
  terms <- arguments[[2]] - arguments[[1]] + 1
  for (count in if (!is.na(terms)) 2^((if (terms <= 2^20) 20 else 6):20)) {
    if (terms < 1) return(c(0, 0, 0))
    found <- rescaled(term, arguments[[1]] + seq_len(min(count, terms)) - 1, arguments[-(1:2)], error)
    has_died <- !isTRUE(sum(abs(tail(found$values, count / 2))) >= 1e-16 * sum(abs(found$values)))
    if (terms <= count || has_died) return(c(sum(found$values), sum(found$errors), found$top))
  }
  c(NaN, NaN, NaN)
}

Sum <- function(term, ...) each_element(add_up, term, ...)
