/** JUnit 5 support for code that uses Hadron. Start at {@link dev.hadron.testing.HadronTest}. */
@NullMarked
package dev.hadron.testing;

import org.jspecify.annotations.NullMarked;
