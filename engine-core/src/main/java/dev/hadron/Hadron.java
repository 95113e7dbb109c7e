package dev.hadron;

import dev.hadron.internal.jvm.CpuDevice;

/** Facts about this installation. */
public final class Hadron {
  private Hadron() {}

  /**
   * Says, for people, which kernels run on the CPU and on how many threads. It loads the back ends.
   */
  public static String describeCpu() {
    return CpuDevice.describe();
  }
}
