package dev.hadron.internal.engine;

/** Which of a device's workers run a job. */
public enum Role {
  /** Runs kernels. On the CPU these workers are the lanes, each with its own team of threads. */
  COMPUTE,
  /** Copies between devices, so that transfers overlap kernels. */
  COPY,
  /** Runs users' tasks, so that one that blocks holds up no kernel. */
  USER
}
