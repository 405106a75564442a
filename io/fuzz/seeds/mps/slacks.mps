ROWS
 N obj
 E a
 E b
 E c
COLUMNS
 x obj 1 a 1
 y b 1 c 2
 ~s0 a -1
 ~s1 b -1
 ~s2 c -1
RHS
 rhs b -1
BOUNDS
 FR b ~s0
 FR b ~s1
 FR b ~s2
QMATRIX
 x x 1
CSECTION k 0 PEXP
 ~s0
 ~s1
 ~s2
ENDATA
