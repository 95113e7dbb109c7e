package dev.hadron.internal.graph;

import static java.util.Objects.requireNonNull;

import dev.hadron.graph.Symbol;
import dev.hadron.internal.symbol.Dag;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;

/** Converts between a {@link Symbol} and the graph inside it. */
public final class Symbols {
  private static final VarHandle DAG;
  private static final MethodHandle CONSTRUCTOR;

  static {
    try {
      var lookup = MethodHandles.privateLookupIn(Symbol.class, MethodHandles.lookup());
      DAG = lookup.findVarHandle(Symbol.class, "dag", Dag.class);
      CONSTRUCTOR =
          lookup.findConstructor(Symbol.class, MethodType.methodType(void.class, Dag.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Symbol has changed", e);
    }
  }

  private Symbols() {}

  public static Dag dag(Symbol symbol) {
    return (Dag) DAG.get(requireNonNull(symbol, "symbol"));
  }

  public static Symbol wrap(Dag dag) {
    try {
      return (Symbol) CONSTRUCTOR.invokeExact(dag);
    } catch (Throwable impossible) {
      throw new LinkageError("Symbol's constructor has changed", impossible);
    }
  }
}
