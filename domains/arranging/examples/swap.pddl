; The cubes change places, and the cans are lined up. The ball joins the lemon on the book.
; expect: solvable
(define (problem swap)
  (:domain arranging)
  (:objects red_cube blue_cube can_1 can_2 ball_1 lemon_1 book - item tray_1 - container)
  (:init
    (on-table red_cube) (on-table blue_cube) (on-table can_1) (on-table can_2) (on-table book)
    (in ball_1 tray_1) (on lemon_1 book) (stacked lemon_1) (flat-top book) (wide-top book)
    (in-place-of red_cube red_cube) (in-place-of blue_cube blue_cube) (in-row can_1)
    (room-in-place-of red_cube blue_cube) (room-in-place-of blue_cube red_cube)
    (room-in-row can_1) (room-in-row can_2)
    (reachable red_cube) (reachable blue_cube) (reachable can_1) (reachable can_2) (reachable ball_1)
    (reachable book) (reachable tray_1)
    (fits-gripper red_cube) (fits-gripper blue_cube) (fits-gripper can_1) (fits-gripper can_2)
    (fits-gripper ball_1)
    (= (free-slots tray_1) 0)
    (hand-empty))
  (:goal (and (in-place-of red_cube blue_cube) (in-place-of blue_cube red_cube)
              (in-row can_1) (in-row can_2) (on ball_1 book))))
