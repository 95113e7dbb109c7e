package dev.hadron.gluon;

import dev.hadron.DType;
import dev.hadron.internal.ir.PartialShape;
import java.util.List;

/**
 * What is known of one of a {@link Predictor}'s inputs or outputs before any call.
 *
 * @param dtype float32 if the model does not say
 * @param sizes with {@link #ANY} for an axis that is free or not known; empty if not even the rank
 *     is known
 */
public record ArraySpec(String name, DType dtype, List<Long> sizes) {
  /** Stands for any size. */
  public static final long ANY = PartialShape.UNKNOWN;

  /** Copies the list. */
  public ArraySpec {
    sizes = List.copyOf(sizes);
  }

  /** Returns such text as {@code data: float32 (?, 3, 224, 224)}. */
  @Override
  public String toString() {
    return name + ": " + dtype + " " + (sizes.isEmpty() ? "of any shape" : new PartialShape(sizes));
  }
}
