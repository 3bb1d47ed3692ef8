(define (domain kettle)
  (:requirements :time :negative-preconditions :continuous-effects)
  (:predicates (on) (boiled) (brewed))
  (:functions (heat) (strength))
  (:action switch-on :precondition (not (on)) :effect (on))
  (:process heating :precondition (on) :effect (increase (heat) (* #t 2)))
  (:process cooling
    :precondition (not (on))
    :effect (decrease (heat) (* #t (* 0.01 (- (heat) 20)))))
  (:event boil
    :precondition (and (on) (>= (heat) 100))
    :effect (and (not (on)) (boiled)))
  (:durative-action brew
    :duration (= ?duration 30)
    :condition (and (at start (boiled)) (over all (>= (heat) 70)))
    :effect (and (increase (strength) (* #t 0.1)) (at end (brewed)))))
