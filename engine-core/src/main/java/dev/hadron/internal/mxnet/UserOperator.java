package dev.hadron.internal.mxnet;

import static java.util.Objects.requireNonNull;

import dev.hadron.Composite;
import dev.hadron.NDArray;
import dev.hadron.internal.hybrid.Records;
import dev.hadron.internal.mxnet.schema.Attribute;
import dev.hadron.internal.mxnet.schema.NamedOperator;
import dev.hadron.internal.mxnet.schema.Schema;
import dev.hadron.internal.mxnet.schema.Syntax;
import dev.hadron.internal.ops.Refusals;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A user's composite under a name. */
public sealed interface UserOperator extends NamedOperator {
  List<String> ANY_INPUTS = List.of("inputs...");

  /** One instance, which has no attributes. */
  record Fixed(String name, Composite composite) implements UserOperator {
    @Override
    public Schema schema() {
      return new Schema(name, List.of(), ANY_INPUTS, List.of(), Set.of());
    }

    @Override
    public Composite configure(Map<String, Object> attributes) {
      return composite;
    }
  }

  /** A record class, whose components are the attributes. */
  record OfRecord(String name, Class<? extends Composite> type) implements UserOperator {
    @Override
    public Schema schema() {
      List<Attribute> attributes =
          Stream.of(type.getRecordComponents())
              .map(component -> new Attribute(component.getName(), syntax(component), null, false))
              .toList();
      return new Schema(name, List.of(), ANY_INPUTS, attributes, Set.of());
    }

    private Syntax syntax(RecordComponent component) {
      Class<?> kind = component.getType();
      Syntax syntax =
          kind.isEnum()
              ? Syntax.oneOf(
                  List.<Object>of(kind.getEnumConstants()), constant -> ((Enum<?>) constant).name())
              : Map.<Class<?>, Syntax>of(
                      int.class,
                      Syntax.INT,
                      long.class,
                      Syntax.LONG,
                      double.class,
                      Syntax.DOUBLE,
                      float.class,
                      Syntax.FLOAT,
                      boolean.class,
                      Syntax.FLAG,
                      String.class,
                      Syntax.TEXT)
                  .get(kind);
      if (syntax == null) {
        throw new IllegalArgumentException(
            "register: an attribute is an int, long, float, double, boolean, String or enum, but "
                + type.getSimpleName()
                + " has "
                + component);
      }
      return syntax;
    }

    @Override
    public Composite configure(Map<String, Object> attributes) {
      Object[] components =
          Stream.of(type.getRecordComponents())
              .map(
                  component -> {
                    Object value = requireNonNull(attributes.get(component.getName()));
                    return component.getType() == float.class
                        ? (Object) ((Double) value).floatValue()
                        : value;
                  })
              .toArray();
      return type.cast(Records.make(type, components));
    }
  }

  Composite configure(Map<String, Object> attributes);

  @Override
  default List<NDArray> invoke(Map<String, String> attributes, List<NDArray> inputs) {
    Schema schema = schema();
    try {
      return configure(schema.parse(attributes)).applyAll(inputs);
    } catch (IllegalArgumentException e) {
      throw Refusals.under(schema.name(), e, "");
    }
  }
}
