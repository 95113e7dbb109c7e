package dev.hadron;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.mxnet.Registry;
import dev.hadron.internal.mxnet.UserOperator;
import dev.hadron.internal.symbol.NamedCalls;
import java.util.List;
import java.util.Map;

/**
 * Calls operators by name, with attributes as text: MXNet's, and those that you register.
 *
 * {@snippet :
 * NDArray y = Operators.invoke("Pooling", Map.of("kernel", "(2, 2)", "pool_type", "avg"), List.of(x)).getFirst();
 * }
 */
public final class Operators {
  private Operators() {}

  /**
   * Calls an operator. MXNet's give MXNet 1.9's shapes, dtypes and values, as new arrays. They also
   * update the inputs that MXNet does, such as moving statistics and an optimizer's states.
   *
   * @param attrs written as in a symbol file, such as {@code (3, 3)}, {@code True} or {@code None};
   *     one that is left out has its default
   * @param inputs in MXNet's order, auxiliary states included
   * @throws IllegalArgumentException for an unknown name, with the nearest known one; or for
   *     attributes and inputs that the operator does not take
   */
  public static List<NDArray> invoke(
      String mxnetName, Map<String, String> attrs, List<NDArray> inputs) {
    return NamedCalls.invoke(mxnetName, Map.copyOf(attrs), List.copyOf(inputs));
  }

  /**
   * Names an operator that has no attributes, for as long as the JVM runs. Doing so again changes
   * nothing.
   *
   * @throws IllegalArgumentException if another operator has the name
   */
  public static void register(String name, Composite operator) {
    Registry.add(new UserOperator.Fixed(name, requireNonNull(operator, "operator")));
  }

  /**
   * Names a record class, whose components become required attributes. Each is an {@code int},
   * {@code long}, {@code float}, {@code double}, {@code boolean}, {@code String} or enum.
   *
   * @throws IllegalArgumentException if another operator has the name, or a component another type
   */
  public static <T extends Record & Composite> void register(String name, Class<T> operator) {
    Registry.add(new UserOperator.OfRecord(name, operator));
  }
}
