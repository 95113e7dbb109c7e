package dev.hadron.internal.backend;

import dev.hadron.internal.ir.primitive.Elementwise;

/** Code for one signature. It holds no state of a run, so many threads can run it at once. */
public interface Kernel {
  /**
   * The layouts that it really reads and writes. The compiler copies inputs that differ. Outputs
   * must be dense, or as requested; an elementwise kernel must take all layouts as requested.
   */
  Signature signature();

  /** Says which code runs, such as {@code jvm:matmul} or {@code dnnl:brg_conv_fwd:avx2}. */
  String implementation();

  /** Scratch memory that each run needs. The plan reserves it, so a run allocates nothing. */
  default long workspaceBytes() {
    return 0;
  }

  /** Whether it takes no longer than waking a worker would, and can run on any thread. */
  default boolean isTiny() {
    return false;
  }

  /**
   * Whether an output with this input's layout may be the very same memory. An elementwise kernel
   * must allow it.
   */
  default boolean canOverwrite(int input) {
    return signature().op() instanceof Elementwise;
  }

  /** Keeps its native objects from being evicted, until what it returns has been run, once. */
  default Runnable pin() {
    return () -> {};
  }

  /** Writes every element of the outputs, or, on a device with streams, queues that work. */
  void run(Launch launch);
}
