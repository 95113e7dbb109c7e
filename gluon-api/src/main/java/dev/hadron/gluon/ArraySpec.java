package dev.hadron.gluon;

import dev.hadron.DType;
import dev.hadron.internal.ir.PartialShape;
import java.util.List;
import java.util.Optional;

/**
 * What is known of one of a {@link Predictor}'s inputs or outputs before any call.
 *
 * @param dtype empty if the model does not say
 * @param sizes with {@link #ANY} for an axis that is free or not known; empty if not even the rank
 *     is known
 */
public record ArraySpec(String name, Optional<DType> dtype, Optional<List<Long>> sizes) {
  /** Stands for any size. */
  public static final long ANY = PartialShape.UNKNOWN;

  /** Copies the list. */
  public ArraySpec {
    sizes = sizes.map(List::copyOf);
  }

  /** Returns such text as {@code data: float32 (?, 3, 224, 224)}. */
  @Override
  public String toString() {
    return name
        + ": "
        + dtype.map(DType::toString).orElse("unknown dtype")
        + " "
        + sizes.map(known -> new PartialShape(known).toString()).orElse("of unknown shape");
  }
}
