package dev.hadron.internal.engine;

import org.jspecify.annotations.Nullable;

/** One job's place in one variable's queue. */
final class Claim {
  final Job job;
  final VariableQueue variable;
  Access access;

  /** The claim behind this one, while it waits. */
  @Nullable Claim next;

  Claim(Job job, VariableQueue variable, Access access) {
    this.job = job;
    this.variable = variable;
    this.access = access;
  }

  boolean writes() {
    return access != Access.READ;
  }
}
