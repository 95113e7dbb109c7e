package dev.hadron.internal.ops.symbolic;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Unbound;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.Handles;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an array is while a graph is composed. */
public record Placeholder(Port port) implements Unbound {
  public static boolean isOne(NDArray array) {
    return Handles.value(array) instanceof Placeholder;
  }

  public static boolean isAmong(List<NDArray> arrays) {
    for (int i = 0; i < arrays.size(); i++) {
      if (isOne(arrays.get(i))) {
        return true;
      }
    }
    return false;
  }

  /** Returns an array's place in a graph. A stored array gets one as a constant. */
  public static Placeholder of(String user, NDArray array) {
    if (Handles.value(array) instanceof Placeholder placeholder) {
      return placeholder;
    }
    require(
        Dispatcher.stored(user, Handles.value(array)).link() == null,
        "%s: a symbolic graph takes a stored array as a constant, but this one, %s, has a gradient."
            + " Put a Symbol.variable in its place; for a block's graph, call export.",
        user,
        Handles.type(array));
    Vertex constant = Vertex.call("", Constant.of(array), List.of(), 1, Map.of());
    constant.noteTypes(List.of(Handles.type(array)));
    return new Placeholder(constant.output(0));
  }

  public @Nullable TensorType knownType() {
    List<TensorType> types = port.vertex().notedTypes();
    return types == null ? null : types.get(port.output());
  }

  @Override
  public TensorType type() {
    TensorType knownType = knownType();
    if (knownType == null) {
      throw new IllegalStateException(
          "this call needs the shape and dtype of "
              + this
              + ", which are not known before it is bound. Give every Symbol.variable before it a"
              + " shape. A loop whose body reads a placeholder must also have one among its"
              + " sequences or states.");
    }
    return knownType;
  }

  @Override
  public Context context() {
    return Context.cpu();
  }

  @Override
  public boolean isClosed() {
    return false;
  }

  /** It holds no memory. */
  @Override
  public void close() {}

  @Override
  public String toString() {
    Vertex vertex = port.vertex();
    return "the symbolic "
        + (vertex.name().isEmpty() ? "result of " + vertex.operation().name() : vertex);
  }
}
