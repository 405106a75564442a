*SENSE:Maximize
NAME          linear
OBJSENSE
    MAX
OBJNAME gain
ROWS
 N  spare
 N  gain
 L  a $ comment
 G  b
 E  c
 E  d
COLUMNS
    M 'MARKER' 'INTORG'
    x gain 1 a 2.5D0
    x c -1 spare 4
    M 'MARKER' 'INTEND'
    y b +3. d .5
    z gain -2 a 1e-3
RHS
    rhs gain -7 a 10
    b 1 c 2
    other d 3
RANGES
    rng a 4 c -1
    rng b 1e30 d 2.0000000000000000222044605
BOUNDS
 UP bnd y -4
 MI bnd z
 UI bnd z 9
 BV x
 FX bnd x 1
 PL bnd x
 LO bnd x -Infinity
ENDATA
