package dev.hadron.internal.base;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static <T> T with(String key, String value, Supplier<T> reader) {
    String before = System.setProperty(key, value);
    try {
      return reader.get();
    } finally {
      var _ = before == null ? System.clearProperty(key) : System.setProperty(key, before);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "4096, 4096",
    "512m, 536870912",
    "4G, 4294967296",
    "' 2 GiB ', 2147483648",
    "1kb, 1024"
  })
  void readsSizesAsPeopleTypeThem(String text, long bytes) {
    assertEquals(Optional.of(bytes), with("hadron.memory", text, Settings::memoryBudget));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-1", "1.5g", "lots", "99999999999t"})
  void refusesOtherSizes(String text) {
    var thrown =
        assertThrows(
            IllegalArgumentException.class,
            () -> with("hadron.memory", text, Settings::memoryBudget));
    assertEquals(
        "-Dhadron.memory must be a size such as 512m or 4g, but it is '" + text + "'",
        thrown.getMessage());
  }

  @Test
  void namesTheChoicesOfAMisspeltEngine() {
    assertTrue(with("hadron.engine", "Naive", Settings::naiveEngine));
    var thrown =
        assertThrows(
            IllegalArgumentException.class,
            () -> with("hadron.engine", "niave", Settings::naiveEngine));
    assertEquals(
        "-Dhadron.engine must be threaded or naive, but it is 'niave'", thrown.getMessage());
  }
}
