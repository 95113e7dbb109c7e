package dev.hadron.gluon.attention;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The arithmetic of attention on (batch, heads, length, size) arrays. Half precision is widened.
 */
final class Heads {
  private Heads() {}

  /** Returns 0, 1 and so on for each token, on their device. */
  static NDArray positions(NDArray x) {
    return Routine.apply("positions", List.of(), x, data -> NDArray.arange(data.shape().get(2)));
  }

  /** Su et al., "RoFormer" (2021), with the halves of a head paired as in GPT-NeoX. */
  static NDArray rotate(NDArray x, NDArray positions, double base) {
    return Routine.apply(
        "rotary",
        List.of(base),
        List.of(x, positions),
        in -> {
          NDArray wide = Casts.widen(in.get(0));
          long half = wide.shape().get(3) / 2;
          NDArray rates =
              NDArray.arange(half).asType(wide.dtype()).mul(-Math.log(base) / (double) half).exp();
          NDArray angles = in.get(1).asType(wide.dtype()).expandDims(1).mul(rates);
          NDArray cos = angles.cos();
          NDArray sin = angles.sin();
          NDArray a = wide.slice(3, 0, half);
          NDArray b = wide.slice(3, half, 2 * half);
          NDArray turned =
              NDArrays.concat(List.of(a.mul(cos).sub(b.mul(sin)), b.mul(cos).add(a.mul(sin))), 3);
          return Casts.ifNeeded(turned, in.get(0).dtype());
        });
  }

  /**
   * Returns a user's mask as bool with four axes, after checking it against (batch, heads, queries,
   * keys).
   */
  static NDArray spread(String owner, NDArray mask, Shape scores) {
    int rank = mask.shape().rank();
    NDArray whole =
        rank == 2 ? mask.expandDims(1).expandDims(1) : rank == 3 ? mask.expandDims(1) : mask;
    Shape shape = whole.shape();
    require(
        shape.rank() == 4
            && IntStream.range(0, 4)
                .allMatch(axis -> shape.get(axis) == 1 || shape.get(axis) == scores.get(axis)),
        "%s: a mask must be (batch, keys), (batch, queries, keys) or (batch, heads, queries, keys),"
            + " where that is %s, but its shape is %s",
        owner,
        scores,
        mask.shape());
    // PyTorch's additive masks, of 0 and minus infinity, would otherwise mean their opposite.
    return whole.dtype() == DType.BOOL
        ? whole
        : Elements.checked(
                whole,
                whole.ge(0),
                "a mask holds 1 where a key may be attended to and 0 elsewhere, and is never added")
            .ne(0);
  }

  /**
   * Returns the softmax of the scaled products. A query that may attend to nothing has weights of
   * zero.
   */
  static NDArray weights(NDArray queries, NDArray keys, @Nullable NDArray allowed) {
    return Routine.apply(
        "attentionWeights",
        List.of(),
        allowed == null ? List.of(queries, keys) : List.of(queries, keys, allowed),
        in -> {
          NDArray scaled =
              Casts.widen(in.get(0)).mul(1 / Math.sqrt((double) in.get(0).shape().get(3)));
          NDArray scores = scaled.matmul(Casts.widen(in.get(1)).swapAxes(2, 3));
          return Casts.ifNeeded(
              in.size() == 2 ? scores.softmax(-1) : softmaxAmong(in.get(2), scores),
              in.get(0).dtype());
        });
  }

  /** The stand-in is finite, so that a row with nothing allowed does not become NaN. */
  private static NDArray softmaxAmong(NDArray allowed, NDArray scores) {
    return NDArrays.where(
        allowed, NDArrays.where(allowed, scores, -Float.MAX_VALUE).softmax(-1), 0);
  }
}
