"""Answers that a student might give, as changes to each step's solution.

A wrong one is the old text, the new text, and some words that its advice must hold.
"""

WRONG = {
    "pam": {
        "hinge": [
            ("max(0.0, 1 - y * (w @ x))", "1 - y * (w @ x)", "never negative"),
            ("y * (w @ x)", "w @ x", "label is missing"),
            ("max(0.0,", "np.max(0.0,", "np.maximum"),
            ("return max", "max", "returned nothing"),
        ],
        "pa_step": [
            ("min(C, ", "(", "not capped"),
            ("(x @ x)", "np.linalg.norm(x)", "squared length"),
            ("alpha * y * x", "alpha * x", "ignores the label"),
            ("hinge(w, x, y)", "(1 - y * (w @ x))", "passive"),
            ("return w + alpha * y * x", "w += alpha * y * x\n    return w", "the caller's w"),
        ],
        "pa": [
            ("np.array(path)", "np.array(path[1:])", "first row is missing"),
            ("np.array(path)", "path[-1]", "whole path"),
            ("np.array(path)", "path", "np.array"),
            ("X.shape[1]", "len(X)", "do not fit"),
        ],
        "proximal_model": [
            ("-weights @", "weights @", "wrong sign"),
            ("(m_plus + m_minus) / 2", "X.mean(axis=0)", "mean of all the inputs"),
            ("len(plus) == 0 or", "len(plus) == 0 and", "both have appeared"),
        ],
        "pam_step": [
            ("hinge(w, x, y) == 0", "False", "no pull either"),
            ("hinge(w, x, y) == 0", "y * (w @ x) > 1", "exactly 1"),
            ("w + rho * p", "w - rho * p", "towards p"),
            ("pa_step(w + rho * p, x, y, C)", "pa_step(w, x, y, C) + rho * p", "of the anchor"),
        ],
        "pam": [
            (": t + 1", ":t", "this round's example"),
            (": t + 1", ":", "whole stream"),
            (", :-1]", "]", "do not fit"),
        ],
        "averaged": [
            ("np.arange(len(W))", "np.ones(len(W))", "plain mean"),
            ("np.arange(len(W))", "np.arange(1, len(W) + 1)", "one too high"),
            ("counts.sum()", "len(W)", "sum of the counts"),
        ],
    },
    "kernel": {
        "frequencies": [
            ("D // 2", "D", "D // 2 of them"),
            ("D // 2", "D / 2", "keeps an integer"),
            ("standard_normal", "random", "uniform"),
            ("default_rng(seed)", "default_rng()", "one seed differ"),
            ("default_rng(seed)", "default_rng(0)", "Another seed"),
            ("D // 2, d))", "1, d)).repeat(D // 2, axis=0)", "rows are the same"),
            ("return ", "return 2**0.5 * ", "standard deviation is 1.4"),
            ("standard_normal(", "choice([-1.0, 1.0], ", "must be normal"),
        ],
        "fourier_features": [
            (" / np.sqrt(len(Omega))", "", "length 1"),
            ("/ np.sqrt(len(Omega))", "* np.sqrt(2 / len(Omega))", "twice the number"),
            ("nu * (Omega @ x)", "Omega @ x / nu", "inverse width"),
            ("np.cos(phases), np.sin(phases)", "np.sin(phases), np.cos(phases)", "cosines before"),
        ],
        "width_derivative": [
            ("cos - w_cos", "cos + w_cos", "minus the sine"),
            ("(Omega @ x) @ ", "np.sum", "projection"),
            ("(Omega @ x)", "(nu * Omega @ x)", "whole phase"),
            ("return ", "return -", "wrong sign"),
        ],
        "oks_step": [
            (">= 1", "> 0", "not only after a mistake"),
            ("nu + eta_nu", "nu - eta_nu", "climbs the loss"),
            ("eta_nu * y", "eta_nu", "label is missing"),
            ("        return w, nu", "        return w", "Return 2 values"),
        ],
        "learn_width": [
            ("w, nu = oks", "w, _ = oks", "never moves"),
            (
                "        scores.append",
                "        w, nu = oks_step(w, nu, x, label, Omega, eta, eta_nu)\n"
                "        scores.append(w @ fourier_features(x, Omega, nu))\n"
                "        nus.append(nu)\n"
                "        continue\n"
                "        scores.append",
                "seen the label",
            ),
            ("2 * len(Omega)", "len(Omega)", "do not fit"),
        ],
        "approximant": [
            ("alpha @", "alpha / len(Z) @", "their mean"),
            ("alpha @", "np.ones(len(Z)) @", "its own coefficient"),
        ],
        "regret": [
            ("np.cumsum", "", "running total"),
            ("np.cumsum", "np.sum", "every round"),
            ("own_losses - fixed_losses", "fixed_losses - own_losses", "learner's loss minus"),
            ("np.maximum(0, ", "(", "stops at zero"),
        ],
    },
    "robust": {
        "loss": [
            ("(1 - theta)", "theta", "Yours is 1 − theta"),
            ("(1 - theta) * ", "", "ramp"),
            ("np.maximum", "max", "entry by entry"),
            ("np.maximum(0, 1 - r)", "1 - r", "goes on falling"),
        ],
        "conditional_risk": [
            ("q * V(f) + (1 - q)", "(1 - q) * V(f) + q", "chance of the label +1"),
            ("V(-f)", "V(1 - f)", "not 1 − f"),
            ("V(-f)", "-V(f)", "not the loss"),
        ],
        "calibration": [
            ("scores <= 0", "scores < 0", "score 0"),
            ("(1 + tau) / 2", "tau", "2q − 1"),
            ("risks.min()", "risks[scores >= 0].min()", "off by"),
            ("scores <= 0", "scores == 0", "not for every loss"),
        ],
        "convex_envelope": [
            (">= slope", "<= slope", "from above"),
            ("while len", "if len", "several corners"),
            ("np.interp(x, x[corners], values[corners])", "values[corners]", "shape (2,)"),
        ],
        "objective": [
            ("alpha @ scores", "alpha @ alpha", "squared norm"),
            (".sum()", ".mean()", "Add the losses"),
            ("y * scores", "scores", "times the labels"),
            ("    scores =", "    alpha = y * alpha\n    scores =", "already carry"),
        ],
        "costs": [
            ("r < s", "r > s", "below s"),
            ("C, C)", "C, C * (r < 1))", "Every inlier"),
            ("r < s", "r < 0", "not yet an outlier"),
            ("theta * C, C", "theta, C", "theta times C"),
            (
                "return np.where(r < s, theta * C, C)",
                "c = np.full(len(r), C)\n    c[r < s] = theta * C\n    return c",
                "integers",
            ),
        ],
        "robust_fit": [
            ("alpha = svm(K, y, wanted,", "return svm(K, y, wanted,", "One round"),
            ("alpha = svm(K, y, wanted,", "svm(K, y, wanted,", "plain SVM"),
            ("tuple(wanted) in tried", "len(tried) == 2 or tuple(wanted) in tried", "Two rounds"),
            ("tuple(wanted)", "wanted.sum()", "off by"),
            (
                "        if tuple",
                "        wanted = np.min([wanted, *tried], 0)\n        if tuple",
                "off by",
            ),
            ("y * (K @ alpha)", "K @ alpha", "scores times the labels"),
        ],
    },
    "gibbs": {
        "squared_losses": [
            ("(y[:, None] - predictions)", "(y - predictions.T)", "each example a row"),
            ("** 2", "** 2 / 2", "one half"),
            ("y[:, None]", "y", "do not fit"),
        ],
        "gibbs_measure": [
            (" - exponents.max()", "", "overflows"),
            ("exponents.max()", "-L.min() / lam", "negative lam"),
            ("exponents.max()", "np.max(-L / lam)", "Q rules out"),
            ("np.log(Q)", "np.log(Q + 1e-12)", "exactly 0"),
            ("np.log(Q) ", "", "Q is missing"),
            ("L / lam", "L * lam", "You multiply"),
        ],
        "objective": [
            ("P > 0", "P >= 0", "0 * log(0)"),
            ("P[possible] / Q[possible]", "Q[possible] / P[possible]", "upside down"),
            ("Q[possible]", "Q[possible] * Q.sum()", "as it is given"),
            ("np.log", "np.log2", "natural"),
        ],
        "forget": [
            ("-n0", "n0", "second time"),
            ("-n0 * lam0 / len(losses)", "-lam0", "not enough"),
            (
                "return gibbs_measure(P0, losses.mean(axis=0), lam1)",
                "P = P0 * np.exp(-losses.mean(axis=0) / lam1)\n    return P / P.sum()",
                "overflows",
            ),
            (".mean(", ".sum(", "their sum"),
        ],
        "reweight": [
            ("(c - 1)", "c", "already counts"),
            ("(c - 1)", "(1 - c)", "sign is wrong"),
            (
                "(c - 1) * losses.sum(axis=0), n0 * lam0",
                "losses.sum(axis=0), n0 * lam0 / (c - 1)",
                "divides by zero",
            ),
        ],
        "add_to_sums": [
            ("features.T @ features", "sum(f @ f.T for f in features)", "np.outer"),
            ("b + times *", "b +", "in b too"),
            (
                "times * features.T @ features",
                "(times * features).T @ (times * features)",
                "square",
            ),
            ("features.T @ features", "features @ features.T", "do not fit"),
        ],
        "gaussian": [
            ("2 * beta", "beta", "2 * beta"),
            ("b), covariance", "b), precision", "inverse of the precision"),
            ("np.eye(len(b))", "1", "np.eye"),
            ("/ prior_variance", "* prior_variance", "You multiply"),
        ],
    },
}

#: Right answers that go another way: the step, and a whole body for its function.
RIGHT = {
    "pam": {
        "hinge": "r = y * sum(a * b for a, b in zip(w, x))\nreturn 0 if r > 1 else 1 - r",
        "pa_step": "return w + np.clip((y - w @ x) / (x @ x), min(0, y * C), max(0, y * C)) * x",
        "pa": """
W = np.zeros((len(X) + 1, len(X[0])))
for t in range(len(X)):
    W[t + 1] = pa_step(W[t], X[t], y[t], C)
return W""",
        "proximal_model": """
if len(set(y)) < 2:
    return np.array([0] * (X.shape[1] + 1))
a, b = (X[y == label].mean(0) for label in (1, -1))
return np.r_[a - b, (b @ b - a @ a) / 2]""",
        "pam_step": "return pa_step(w + rho * p, x, y, C) if y * (w @ x) < 1 else w.copy()",
        "pam": """
sums, counts, W = np.zeros((2, X.shape[1] - 1)), np.zeros(2), [0 * X[0]]
for x, label in zip(X, y):
    sums[int(label > 0)] += x[:-1]
    counts[int(label > 0)] += 1
    p = 0 * x
    if counts.all():
        b, a = sums / counts[:, None]
        p = np.r_[a - b, (b @ b - a @ a) / 2]
    W.append(pam_step(W[-1], x, label, p, rho, C))
return np.vstack(W)""",
        "averaged": "return sum(t * w for t, w in enumerate(W)) * 2 / len(W) / (len(W) - 1)",
    },
    "kernel": {
        "frequencies": """
u, v = np.random.RandomState(seed).rand(2, D // 2, d)
return np.sqrt(-2 * np.log(u)) * np.cos(2 * np.pi * v)""",
        "fourier_features": """
z = np.exp(1j * nu * Omega @ x)
return np.r_[z.real, z.imag] / np.linalg.norm(z)""",
        "width_derivative": """
up, down = (w @ fourier_features(x, Omega, nu + h) for h in (1e-6, -1e-6))
return (up - down) / 2e-6""",
        "oks_step": """
push = y * (y * w @ fourier_features(x, Omega, nu) <= 1)
w = w + eta * push * fourier_features(x, Omega, nu)
return [w, nu + eta_nu * push * width_derivative(w, x, Omega, nu)]""",
        "learn_width": """
w, record = np.zeros(2 * len(Omega)), np.empty((2, len(y)))
for t, x in enumerate(X):
    record[:, t] = w @ fourier_features(x, Omega, nu), nu
    w, nu = oks_step(w, nu, x, y[t], Omega, eta, eta_nu)
return record""",
        "approximant": "return sum(a * fourier_features(z, Omega, nu) for a, z in zip(alpha, Z))",
        "regret": """
fixed = np.apply_along_axis(fourier_features, 1, X, Omega, nu) @ u
return np.minimum(1, y * fixed).cumsum() - np.minimum(1, y * scores).cumsum()""",
    },
    "robust": {
        "loss": "return np.where(r < s, 1 - s + theta * (s - r), np.clip(1 - r, 0, None))",
        "conditional_risk": "return np.array([q, 1 - q]) @ [V(f), V(-f)]",
        "calibration": """
risks = conditional_risk(scores, (1 + taus[:, None]) / 2, V)
return np.where(scores > 0, np.inf, risks).min(1) - risks.min(1)""",
        "convex_envelope": """
low = values.copy()
for i in range(len(x)):
    for j in range(i + 1, len(x)):
        for k in range(i, j):
            low[k] = min(low[k], np.interp(x[k], x[[i, j]], values[[i, j]]))
return low""",
        "objective": "return 0.5 * alpha @ K @ alpha + sum(C * loss(y * (alpha @ K), theta, s))",
        "costs": "return C * np.array([1 if margin > s else theta for margin in r])",
        "robust_fit": """
alpha = svm(K, y, C)
for _ in range(20):
    alpha = svm(K, y, costs(y * (K @ alpha), C, theta, s))
return alpha""",
    },
    "gibbs": {
        "squared_losses": "return np.column_stack([np.square(features @ w - y) for w in W])",
        "gibbs_measure": """
logs = np.log(Q) - L / lam
return np.exp(logs - np.logaddexp.reduce(logs))""",
        "objective": "return sum(p * (a + lam * np.log(p / q)) for p, q, a in zip(P, Q, L) if p)",
        "forget": """
for row in losses:
    P0 = gibbs_measure(P0, row, -n0 * lam0)
return P0""",
        "reweight": """
if c == 1:
    return P0
return gibbs_measure(P0, losses.mean(axis=0), n0 * lam0 / (len(losses) * (c - 1)))""",
        "add_to_sums": """
for f, t in zip(features, y):
    G, b = G + times * np.outer(f, f), b + times * t * f
return G, b""",
        "gaussian": """
ridge = np.linalg.inv(G + np.eye(len(G)) / (2 * beta * prior_variance))
return ridge @ b, ridge / (2 * beta)""",
    },
}
