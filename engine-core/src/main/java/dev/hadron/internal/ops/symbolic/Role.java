package dev.hadron.internal.ops.symbolic;

/**
 * What an operator takes an input for. Of a variable's several uses, the latest of these counts.
 */
public enum Role {
  /** Only a loss's gradient reads it. */
  LABEL,
  DATA,
  PARAMETER,
  /** State that the operator itself updates, and that has no gradient. */
  AUXILIARY;

  /** Whether a model's parameter file holds it. */
  public boolean isWeight() {
    return this == PARAMETER || this == AUXILIARY;
  }
}
