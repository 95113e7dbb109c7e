/** JUnit 5 support for code that uses Hadron. */
module dev.hadron.testing {
  requires transitive dev.hadron.core;
  requires transitive org.junit.jupiter.api;

  exports dev.hadron.testing;

  opens dev.hadron.testing to
      org.junit.platform.commons;
}
