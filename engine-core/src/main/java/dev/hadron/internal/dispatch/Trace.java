package dev.hadron.internal.dispatch;

import dev.hadron.Context;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Emitter;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.InPlace;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Detach;
import dev.hadron.internal.ir.primitive.View;
import dev.hadron.internal.runtime.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns one thread's calls into nodes. In a block's trace, a stored array that a call reads, such
 * as a parameter, is captured: it becomes one more input of the graph. So does each random key.
 */
public final class Trace {
  /**
   * A stored array that the graph reads.
   *
   * @param tensor a reference that whoever made the trace must release
   * @param standIn the value that stands for it in the graph
   */
  public record Capture(Stored source, Tensor tensor, Traced standIn) {}

  private final Emitter out;
  private final Context context;

  /** Whether the graph may be recorded, so that a paused part of it must be cut off. */
  private final boolean isRecorded;

  /**
   * The operator that this defines, or null for a block. A definition is cached for good, so it
   * captures nothing.
   */
  private final @Nullable String definition;

  /** Computes a size for the arguments at hand, or is null if there are none. */
  private final @Nullable ToLongFunction<Ref> measurer;

  private final Map<Stored, Capture> captures = new LinkedHashMap<>();
  private final List<Ref> keys = new ArrayList<>();

  private Trace(
      Emitter out,
      Context context,
      boolean isRecorded,
      @Nullable String definition,
      @Nullable ToLongFunction<Ref> measurer) {
    this.out = out;
    this.context = context;
    this.isRecorded = isRecorded;
    this.definition = definition;
    this.measurer = measurer;
  }

  public static Trace ofBlock(Emitter out, Context context, ToLongFunction<Ref> measurer) {
    return new Trace(out, context, Modes.current().isRecording(), null, measurer);
  }

  /** A definition serves recorded calls and others alike. */
  public static Trace ofDefinition(String operator, Emitter out) {
    return new Trace(out, Context.cpu(), true, operator, null);
  }

  /** Returns a trace of this kind, for a graph of its own. */
  public Trace nested(Emitter other) {
    return new Trace(other, context, isRecorded, definition, null);
  }

  public Emitter out() {
    return out;
  }

  public Context context() {
    return context;
  }

  public boolean isDefinition() {
    return definition != null;
  }

  /** Runs {@code body} with this thread's calls going to this trace. */
  public <T> T run(Supplier<T> body) {
    Modes modes = Modes.current();
    return modes.withRecording(isRecorded, () -> modes.tracing(this, body));
  }

  public Traced wrap(Ref value) {
    return new Traced(this, new Traced.Cell(value));
  }

  /** Returns a value's present content. */
  public Ref read(String user, Value value) {
    return traced(user, value).read();
  }

  /**
   * Returns what an int64 scalar is for the arguments at hand. The graph then holds only where it
   * is that.
   */
  public long measure(String user, Value size) {
    if (measurer == null) {
      throw new IllegalStateException(
          user
              + ": the shape of the result depends on the data, which is not known in an operator's"
              + " definition or a traced backward rule. Choose values with NDArrays.where.");
    }
    return measurer.applyAsLong(read(user, size));
  }

  /** The stored arrays that were read, in the order first met. */
  public List<Capture> captured() {
    return List.copyOf(captures.values());
  }

  /** The inputs that stand for random keys, in the order that they were drawn. */
  public List<Ref> keys() {
    return keys;
  }

  Traced newKey(TensorType type) {
    keys.add(Node.input(type));
    return wrap(keys.getLast());
  }

  List<Value> apply(Op op, List<Value> inputs, boolean isRecording) {
    List<Traced> operands = inputs.stream().map(input -> traced(op.name(), input)).toList();
    boolean isPaused = isRecorded && !isRecording;
    if (op instanceof View view) {
      Traced viewed = operands.getFirst().view(view);
      return List.of(isPaused ? viewed.view(new Detach()) : viewed);
    }
    List<Ref> refs =
        operands.stream()
            .map(Traced::read)
            .map(ref -> isPaused ? out.emit(new Detach(), ref) : ref)
            .toList();
    if (op instanceof InPlace write) {
      write.infer(refs.stream().map(Ref::type).toList());
      operands
          .getFirst()
          .write(op, refs.getFirst(), out.emit(write.op(), write.operands(refs)).getFirst());
      return List.of();
    }
    List<Ref> outputs =
        op instanceof Call call ? emitWithUpdates(call, operands, refs) : out.emit(op, refs);
    return outputs.stream().<Value>map(this::wrap).toList();
  }

  private List<Ref> emitWithUpdates(Call call, List<Traced> operands, List<Ref> refs) {
    List<Ref> results = out.emit(call.returningUpdates(), refs);
    int count = call.graph().outputs().size();
    List<Graph.Update> updates = call.graph().updates();
    for (int i = 0; i < updates.size(); i++) {
      int target = updates.get(i).input();
      operands.get(target).write(call, refs.get(target), results.get(count + i));
    }
    return results.subList(0, count);
  }

  private Traced traced(String user, Value value) {
    return switch (value) {
      case Stored stored when stored.isClosed() -> throw stored.closedError(user);
      case Stored stored when definition != null ->
          throw new IllegalStateException(
              definition
                  + ": its definition reads an array, "
                  + stored.type()
                  + ", that was made outside it. Pass that array as an input.");
      case Stored stored ->
          captures.computeIfAbsent(
                  stored,
                  _ -> new Capture(stored, stored.acquire(user), wrap(Node.input(stored.type()))))
              .standIn;
      case Traced traced when !traced.trace().equals(this) -> throw misuse(user, traced);
      case Traced traced when traced.isClosed() ->
          throw new IllegalStateException(
              user + ": the array " + traced.type() + " has been closed");
      case Traced traced -> traced;
    };
  }

  /** Returns the error for treating a traced value as if it had elements. */
  public static IllegalStateException misuse(String user, Traced value) {
    String definition = value.trace().definition;
    return new IllegalStateException(
        user
            + ": the array "
            + value.type()
            + " has no values, because it was made while "
            + (definition != null
                ? "the definition of "
                    + definition
                    + " was being traced. Such an array can only go to other operators there, or be"
                    + " returned. Choose between values with NDArrays.where."
                : "a hybridized block was being traced. Such an array can only go to other"
                    + " operators in that forward, or be returned from it. Choose between values"
                    + " with NDArrays.where, or do not hybridize this block."));
  }
}
