package dev.hadron.internal.dispatch.tape;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.runtime.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call that was made while recording, kept so that the computation can be read back as a graph.
 * Unlike the tape, it also covers what has no gradient, and it holds no storage.
 */
public final class Origin {
  /**
   * A chain that no backward pass will cut is forgotten after so many calls that are off the tape,
   * or it would grow for ever.
   */
  private static final int MAX_UNTRACKED_DEPTH = 2_000;

  /** Where a value came from. */
  public sealed interface Source {}

  /** An output of a call, for as long as its storage has this version. */
  public record Result(Origin call, int output, long version) implements Source {}

  /** A Java number. */
  public record Constant(Scalar value) implements Source {}

  /** The key of a random operator. */
  public record Key() implements Source {}

  /** A recorded result of something that is no operator. */
  public record Opaque(String name) implements Source {}

  /** An array that came from outside the recording. */
  public record Given(long version, boolean isTracked) implements Source {}

  /** One input. The tensor only tells arrays apart, and may have been released. */
  public record Operand(Tensor tensor, Source source) {
    /** Returns the operand for a value as it is now. */
    public static Operand of(Tensor tensor, @Nullable Link link, @Nullable Source source) {
      var given = new Given(tensor.storage().version(), link != null);
      if (source == null) {
        boolean isRecorded = link != null && !link.node().isLeaf && !link.node().isSpent();
        return new Operand(
            tensor, link != null && isRecorded ? new Opaque(link.node().name) : given);
      }
      boolean isOverwritten =
          source instanceof Result result && result.version != tensor.storage().version();
      return new Operand(tensor, isOverwritten ? given : source);
    }
  }

  /** What was called, and on what. */
  public record Details(Op op, List<Operand> operands, int outputCount) {}

  private final int untrackedDepth;
  private volatile @Nullable Details details;

  /** Notes a call, whose place on the tape is null if it has none. */
  public Origin(Details call, @Nullable TapeNode node) {
    int depth = 0;
    for (Operand operand : call.operands) {
      if (operand.source instanceof Result result && result.call.details != null) {
        depth = Math.max(depth, result.call.untrackedDepth + (node == null ? 1 : 0));
      }
    }
    untrackedDepth = depth % MAX_UNTRACKED_DEPTH;
    details = depth < MAX_UNTRACKED_DEPTH ? call : null;
    if (node != null) {
      node.origin = this;
    }
  }

  /** Returns the call, or null if a backward pass has spent it. */
  public @Nullable Details details() {
    return details;
  }

  void forget() {
    details = null;
  }
}
