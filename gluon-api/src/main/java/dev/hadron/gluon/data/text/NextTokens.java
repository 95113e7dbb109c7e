package dev.hadron.gluon.data.text;

import dev.hadron.NDArray;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.Sample;
import dev.hadron.gluon.internal.Require;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * The dataset of a language model: windows of a text, each labelled with the tokens that follow.
 */
public final class NextTokens {
  private NextTokens() {}

  /** Returns windows that lie end to end. Data and labels are int32 (batch, length). */
  public static Dataset of(int[] tokens, int length) {
    return of(tokens, length, length);
  }

  /** Returns a window at every {@code stride} tokens. */
  public static Dataset of(int[] tokens, int length, int stride) {
    Require.atLeast("NextTokens", "length", length, 1);
    Require.atLeast("NextTokens", "stride", stride, 1);
    if (tokens.length <= length) {
      throw new IllegalArgumentException(
          "NextTokens: a window of %d needs more tokens than that, but there are %d"
              .formatted(length, tokens.length));
    }
    int[] text = tokens.clone();
    IntFunction<NDArray> from =
        start -> NDArray.of(Arrays.copyOfRange(text, start, start + length));
    return Dataset.of(
        (text.length - length - 1) / stride + 1,
        i -> Sample.of(from.apply(i * stride), from.apply(i * stride + 1)));
  }
}
