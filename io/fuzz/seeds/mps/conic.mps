NAME conic
ROWS
 N obj
 L ball
 G bowl
 L ice
COLUMNS
 t obj 1
 u obj 1 bowl 1
 v obj 2
 w obj -1
 x obj 0
RHS
 rhs ball 4
QUADOBJ
 t t 2
 t u 1
 u u 2
QCMATRIX ball
 w w 1
 w x 1
 x w 1
 x x 1
QSECTION bowl
 x x -2
QCMATRIX ice
 w w 1
 u v -0.5
 v u -0.5
CSECTION k 0.25 PPOW
 t
 u
 v
CSECTION l RQUAD
 w
 x
ENDATA
