* An infeasible linear program: the workshop has taken orders for more than its timber allows.
*
*   minimise    12 chairs + 20 tables
*   subject to  2 chairs + 4 tables <= 100    (timber)
*                 chairs +   tables >=  60    (orders)
*               0 <= chairs,  0 <= tables
*
* The certificate weighs the two rows: 2 * orders - timber says that -2 tables >= 20.
NAME          overbooked
ROWS
 N  cost
 L  timber
 G  orders
COLUMNS
    chairs    cost      12
    chairs    timber    2
    chairs    orders    1
    tables    cost      20
    tables    timber    4
    tables    orders    1
RHS
    stock     timber    100
    stock     orders    60
ENDATA
