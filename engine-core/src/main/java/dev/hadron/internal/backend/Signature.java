package dev.hadron.internal.backend;

import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import java.util.List;
import java.util.stream.Stream;

/** An operator with the layouts of its operands: what a kernel is asked for, and what it offers. */
public record Signature(Op op, List<Layout> inputs, List<Layout> outputs) {
  /** The signature with every operand contiguous. */
  public static Signature contiguous(Op op, List<TensorType> inputs) {
    return new Signature(
        op,
        inputs.stream().map(Layout::contiguous).toList(),
        op.infer(inputs).stream().map(Layout::contiguous).toList());
  }

  public Stream<Layout> operands() {
    return Stream.concat(inputs.stream(), outputs.stream());
  }
}
