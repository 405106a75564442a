NAME          sawmill
ROWS
 N  cost
 G  demand
 L  saw time
COLUMNS
    oak log   cost      2              demand    1
              saw time  3
    pine      cost      3              demand    1
RHS
    rhs       demand    1              saw time  1
ENDATA
