package dev.hadron.internal.engine;

/** How a job uses a variable, and so what a failure does to it. */
public enum Access {
  /** Only reads it, and inherits its failure. */
  READ,
  /** Changes it. Inherits its failure, and marks it if the job fails. */
  UPDATE,
  /** Replaces all of it. Clears its failure, or marks it if the job fails. */
  OVERWRITE;

  /** The access of a job that names one variable in both ways. */
  Access and(Access other) {
    return this == other ? this : UPDATE;
  }
}
