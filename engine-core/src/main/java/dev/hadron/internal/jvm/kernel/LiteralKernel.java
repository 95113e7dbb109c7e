package dev.hadron.internal.jvm.kernel;

import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.primitive.Literal;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Copies a graph's own array out. */
final class LiteralKernel extends PortableKernel {
  private final Literal op;

  LiteralKernel(Literal op) {
    super(Signature.contiguous(op, List.of()), "literal", (double) op.type().bytes());
    this.op = op;
  }

  @Override
  public void run(Launch launch) {
    Operand result = launch.output(0);
    MemorySegment.copy(
        MemorySegment.ofBuffer(op.bytes()),
        0,
        result.segment(),
        result.offset() * op.type().dtype().bytes(),
        op.type().bytes());
  }
}
