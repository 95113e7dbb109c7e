package dev.hadron.internal.backend;

import java.util.List;

/**
 * The memory and threads for one run of a kernel. On any device, an input of rank 0 may be in host
 * memory, so that a scalar needs no transfer. An output may be an input that the kernel {@link
 * Kernel#canOverwrite}.
 */
public record Launch(List<Operand> inputs, List<Operand> outputs, Operand workspace, Team team) {
  public Operand input(int position) {
    return inputs.get(position);
  }

  public Operand output(int position) {
    return outputs.get(position);
  }
}
