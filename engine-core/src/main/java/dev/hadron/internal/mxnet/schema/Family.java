package dev.hadron.internal.mxnet.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Related operators, in the order of their declaration. */
public final class Family {
  private final String title;
  private final List<NamedOperator> operators = new ArrayList<>();

  public Family(String title, Consumer<Family> declarations) {
    this.title = title;
    declarations.accept(this);
  }

  /** Starts an operator that takes inputs of these names, written as {@link Schema} says. */
  public Declaration define(String name, String... inputs) {
    return new Declaration(operators::add, name, List.of(inputs));
  }

  public String title() {
    return title;
  }

  public List<NamedOperator> operators() {
    return List.copyOf(operators);
  }
}
