package dev.hadron.gluon;

import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;

/**
 * How {@link Block#loadParameters(Path, Matching)} pairs a file's arrays with parameters.
 * Immutable: each setting returns new options.
 */
public final class Matching {
  final boolean allowsMissing;
  final boolean ignoresExtra;
  final boolean skipsMisshapen;
  final UnaryOperator<String> renaming;

  private Matching(
      boolean allowsMissing,
      boolean ignoresExtra,
      boolean skipsMisshapen,
      UnaryOperator<String> renaming) {
    this.allowsMissing = allowsMissing;
    this.ignoresExtra = ignoresExtra;
    this.skipsMisshapen = skipsMisshapen;
    this.renaming = requireNonNull(renaming, "renaming");
  }

  /** Returns the default: each parameter has one array, of its name and shape. */
  public static Matching strict() {
    return new Matching(false, false, false, name -> name);
  }

  /** Leaves parameters that the file lacks as they are. */
  public Matching allowMissing() {
    return new Matching(true, ignoresExtra, skipsMisshapen, renaming);
  }

  /** Passes over arrays that name no parameter. */
  public Matching ignoreExtra() {
    return new Matching(allowsMissing, true, skipsMisshapen, renaming);
  }

  /** Passes over arrays of another shape, such as those of a head for other classes. */
  public Matching skipMisshapen() {
    return new Matching(allowsMissing, ignoresExtra, true, renaming);
  }

  /** Turns each of the file's names into the block's. */
  public Matching rename(UnaryOperator<String> renaming) {
    return new Matching(allowsMissing, ignoresExtra, skipsMisshapen, renaming);
  }
}
