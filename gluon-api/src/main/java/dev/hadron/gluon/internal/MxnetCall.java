package dev.hadron.gluon.internal;

import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.internal.symbol.Named;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Calls an operator by MXNet's name, which an export then keeps as it is. */
public final class MxnetCall {
  private final String name;
  private final Map<String, String> attributes = new HashMap<>();

  private MxnetCall(String name) {
    this.name = name;
  }

  public static MxnetCall of(String name) {
    return new MxnetCall(name);
  }

  public MxnetCall with(String attribute, Object value) {
    attributes.put(attribute, Named.text(value));
    return this;
  }

  public NDArray on(NDArray... inputs) {
    return onAll(List.of(inputs)).getFirst();
  }

  public List<NDArray> onAll(List<NDArray> inputs) {
    return Operators.invoke(name, attributes, inputs);
  }
}
