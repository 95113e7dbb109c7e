/** Commands that use an exported model: Hadron's own or MXNet's. */
@NullMarked
package dev.hadron.examples.serving;

import org.jspecify.annotations.NullMarked;
