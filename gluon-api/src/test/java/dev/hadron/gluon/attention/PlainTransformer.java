package dev.hadron.gluon.attention;

import dev.hadron.gluon.Block;
import java.util.Arrays;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/**
 * The formulas for one sequence, as loops over doubles. It shares only the parameters with the
 * blocks.
 */
record PlainTransformer(Block<?, ?> block, int heads) {
  /** Whether a query may attend to a key. */
  interface Rule {
    boolean allows(int query, int key);
  }

  double[][] attention(String prefix, double[][] x, double[][] source, Rule rule, boolean rotates) {
    double[][] q = dense(prefix + "query", x);
    double[][] k = dense(prefix + "key", source);
    double[][] v = dense(prefix + "value", source);
    int size = q[0].length / heads;
    if (rotates) {
      rotate(q, size);
      rotate(k, size);
    }
    double[][] mixed = new double[x.length][q[0].length];
    for (int i = 0; i < x.length; i++) {
      for (int start = 0; start < q[0].length; start += size) {
        double[] weights = new double[source.length];
        for (int j = 0; j < source.length; j++) {
          weights[j] =
              rule.allows(i, j)
                  ? Math.exp(dot(q[i], start, k[j], start, size) / Math.sqrt(size))
                  : 0;
        }
        double total = Arrays.stream(weights).sum();
        for (int j = 0; j < source.length && total > 0; j++) {
          for (int c = start; c < start + size; c++) {
            mixed[i][c] += weights[j] / total * v[j][c];
          }
        }
      }
    }
    return dense(prefix + "output", mixed);
  }

  private static void rotate(double[][] rows, int size) {
    for (int position = 0; position < rows.length; position++) {
      double[] old = rows[position].clone();
      for (int c = 0; c < old.length; c++) {
        double angle = position / Math.pow(10_000, 2.0 * (c % (size / 2)) / size);
        double partner = c % size < size / 2 ? -old[c + size / 2] : old[c - size / 2];
        rows[position][c] = old[c] * Math.cos(angle) + partner * Math.sin(angle);
      }
    }
  }

  double[][] feedForward(double[][] x) {
    double[][] hidden = dense("feed_forward.0", x);
    return dense("feed_forward.1", table(hidden, (i, c) -> Math.max(0, hidden[i][c])));
  }

  double[][] layerNorm(String name, double[][] x) {
    double[][] scaled =
        rmsNorm(name, table(x, (i, c) -> x[i][c] - Arrays.stream(x[i]).sum() / x[i].length), 1e-5);
    double[] beta = values(name + ".beta");
    return table(x, (i, c) -> scaled[i][c] + beta[c]);
  }

  double[][] rmsNorm(String name, double[][] x, double epsilon) {
    double[] gamma = values(name + ".gamma");
    return table(
        x,
        (i, c) ->
            gamma[c]
                * x[i][c]
                / Math.sqrt(dot(x[i], 0, x[i], 0, gamma.length) / gamma.length + epsilon));
  }

  static double[][] sum(double[][] a, double[][] b) {
    return table(a, (i, c) -> a[i][c] + b[i][c]);
  }

  private double[][] dense(String name, double[][] x) {
    double[] weight = values(name + ".weight");
    int features = x[0].length;
    int units = weight.length / features;
    double[] bias =
        block.parameters().containsKey(name + ".bias") ? values(name + ".bias") : new double[units];
    return table(
        new double[x.length][units],
        (i, c) -> bias[c] + dot(x[i], 0, weight, c * features, features));
  }

  private double[] values(String name) {
    return block.parameters().get(name).data().toDoubleArray();
  }

  private static double dot(double[] a, int fromA, double[] b, int fromB, int count) {
    return IntStream.range(0, count).mapToDouble(i -> a[fromA + i] * b[fromB + i]).sum();
  }

  private static double[][] table(double[][] like, ToDoubleBiFunction<Integer, Integer> entry) {
    return IntStream.range(0, like.length)
        .mapToObj(
            i ->
                IntStream.range(0, like[i].length)
                    .mapToDouble(c -> entry.applyAsDouble(i, c))
                    .toArray())
        .toArray(double[][]::new);
  }
}
