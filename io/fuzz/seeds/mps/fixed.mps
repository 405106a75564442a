NAME          fixed
ROWS
 N  net cost  $ what we pay
 G  mill 1
 L  mill 2
COLUMNS
    oak a     net cost  2              mill 1    1
              mill 2    0.1234567890123456
    ash b     mill 2    1              $ comment
RHS
    may 1     mill 1    4
              mill 2    5
BOUNDS
 FR may 1     ash b
ENDATA
