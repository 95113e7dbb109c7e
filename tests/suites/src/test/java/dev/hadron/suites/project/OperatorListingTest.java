package dev.hadron.suites.project;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.internal.mxnet.Registry;
import dev.hadron.internal.mxnet.schema.Attribute;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.NamedOperator;
import dev.hadron.internal.mxnet.schema.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * docs/operators.md is what the registry says. With {@code -Dhadron.test.regenerate=true}, this
 * rewrites it.
 */
@Tag("project")
class OperatorListingTest {
  private static final Path PAGE = Path.of("../../docs/operators.md");

  private static final String INTRODUCTION =
      """
      # Operators

      <!-- Generated from the registry by OperatorListingTest. -->

      `Operators.invoke` takes these names and attributes. [MXNet's operators](mxnet.md) explains the call, and where results differ.

      An input that ends in `?` is optional, and one that ends in `...` is one or more. An attribute has its default after `=`,
      or is required. Choices are in braces.
      """;

  @Test
  void isUpToDate() throws IOException {
    String page =
        INTRODUCTION
            + Registry.families().stream()
                .map(OperatorListingTest::section)
                .collect(Collectors.joining());
    if (Boolean.getBoolean("hadron.test.regenerate")) {
      Files.writeString(PAGE, page);
    }
    assertEquals(page, Files.readString(PAGE), "Run this test with -Dhadron.test.regenerate=true");
  }

  private static String section(Family family) {
    return "\n## "
        + family.title()
        + "\n\n| Names | Inputs | Attributes |\n| --- | --- | --- |\n"
        + family.operators().stream()
            .map(NamedOperator::schema)
            .map(OperatorListingTest::row)
            .collect(Collectors.joining());
  }

  private static String row(Schema schema) {
    String names =
        Stream.concat(Stream.of(schema.name()), schema.aliases().stream())
            .map(name -> "`" + name + "`")
            .collect(Collectors.joining(", "));
    String attributes =
        schema.attributes().stream()
            .map(OperatorListingTest::describe)
            .collect(Collectors.joining(", "));
    return "| " + names + " | " + String.join(", ", schema.inputs()) + " | " + attributes + " |\n";
  }

  private static String describe(Attribute attribute) {
    String syntax = attribute.syntax().description();
    boolean isChoice = syntax.startsWith("one of ") && !attribute.name().endsWith("dtype");
    return "`"
        + attribute.name()
        + (attribute.fallback() == null ? "" : "=" + attribute.fallback())
        + "`"
        + (isChoice ? " {" + syntax.substring("one of ".length()) + "}" : "");
  }
}
