; Any apple will do, but it has to be washed and sliced, and end up in the bowl on the table.
; expect: solvable
(define (problem snack)
  (:domain household)
  (:objects counter table - place  basin - sink  microwave - heater  fridge - cooler  desk-lamp - lamp
            apple-1 - item  bowl - vessel  paring-knife - knife
            apple - kind)
  (:init (is-a apple-1 apple) (sliceable apple-1)
         (has-door fridge) (closed fridge)
         (robot-at counter) (hand-empty)
         (at apple-1 fridge) (cold apple-1) (at bowl counter) (at paring-knife counter))
  (:goal (and (exists (?x - item) (and (is-a ?x apple) (clean ?x) (sliced ?x) (inside ?x bowl)))
              (at bowl table)
              (closed fridge))))
