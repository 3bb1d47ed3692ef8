; No door leads to the office. If a plan turns up, the domain allows too much.
; expect: unsolvable
(define (problem no-door)
  (:domain courier)
  (:objects store office - room
            letter - parcel)
  (:init (robot-in store) (hands-free) (lies-in letter store))
  (:goal (lies-in letter office)))
