/** What an operator is, and how an array's elements lie in storage. */
@NullMarked
package dev.hadron.internal.ir;

import org.jspecify.annotations.NullMarked;
