package dev.hadron.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/**
 * Seeds each test, waits for the engine after it, and fails it if a task failed unnoticed or an
 * array was leaked. On a failure it prints the command that repeats it. No such test runs beside
 * another.
 *
 * <p>A test's seed comes from its name and from {@code -Dhadron.seed}, which is 0 by default and
 * can be {@code random}. It seeds Hadron's random operators, and any {@link
 * java.util.random.RandomGenerator} parameter.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(HadronExtension.class)
@ResourceLock(Resources.GLOBAL)
@SuppressWarnings("exports") // only JUnit reads the extension's name
public @interface HadronTest {}
