package dev.hadron.internal.mxnet.schema;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One attribute of an operator.
 *
 * @param fallback the default, as it is written; or null if the attribute is required
 * @param mayBeNone whether {@code None} is a value, which then counts as absent
 */
public record Attribute(String name, Syntax syntax, @Nullable String fallback, boolean mayBeNone) {
  public static final String NONE = "None";

  /** Returns the value of the text, or of the default if that is null. */
  public Optional<Object> parse(@Nullable String given) {
    String text = given != null ? given.strip() : fallback;
    if (text == null) {
      throw new IllegalArgumentException(
          "the attribute " + name + ", " + syntax.description() + ", is required");
    }
    try {
      return mayBeNone && text.equals(NONE)
          ? Optional.empty()
          : Optional.of(syntax.parser().apply(text));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          name + " must be " + syntax.description() + ", but it is '" + given + "'", e);
    }
  }
}
