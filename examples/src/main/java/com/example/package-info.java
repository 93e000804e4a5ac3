/** Policies as a third party would write them. */
@NullMarked
package com.example;

import org.jspecify.annotations.NullMarked;
