package dev.hadron.gluon.data;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

/** Checks what an error says. */
public final class Failures {
  private Failures() {}

  public static void assertFails(
      Class<? extends Exception> type, Executable action, Object... parts) {
    String message = String.valueOf(assertThrows(type, action).getMessage());
    for (Object part : parts) {
      assertTrue(message.contains(part.toString()), () -> "no '" + part + "' in: " + message);
    }
  }
}
