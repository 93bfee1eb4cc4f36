// An elastic net by coordinate descent. Certify it with: enet-oracle certify --command "node lasso.js"
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function fit({ X, y, lam, alpha, intercept }) {
  const given = X[0].map((_, j) => X.map((row) => row[j]));
  const centres = given.map((x) => (intercept ? mean(x) : 0));
  const columns = given.map((x, j) => x.map((value) => value - centres[j]));
  const level = intercept ? mean(y) : 0;
  const coef = columns.map(() => 0);
  let residual = y.map((value) => value - level);
  const enough = 1e-22 * mean(residual.map((r) => r * r));
  let converged = false;
  for (let sweep = 0; sweep < 20000 && !converged; sweep++) {
    converged = true;
    columns.forEach((x, j) => {
      const curvature = mean(x.map((value) => value * value));
      const pull = mean(x.map((value, i) => value * residual[i])) + curvature * coef[j];
      const surplus = Math.abs(pull) - lam * alpha;
      const step = (surplus > 0 ? (Math.sign(pull) * surplus) / (curvature + lam * (1 - alpha)) : 0) - coef[j];
      coef[j] += step;
      residual = residual.map((r, i) => r - step * x[i]);
      if (curvature * step * step > enough) converged = false;
    });
  }
  return { coef, intercept: coef.reduce((sum, b, j) => sum - b * centres[j], level), converged };
}

const describe = () => ({ protocol: 1, name: "lasso.js", calls: { fit: ["alpha", "intercept"] } });

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...{ describe, fit }[request.call](request) }));
});
